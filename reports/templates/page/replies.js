// Marks a reply's hits, its misses, and the text that the grader did not see.
const fate = (place) => (place.hit ? "hit" : place.free ? "free" : "miss");
const FATES = { hit: "hit", miss: "miss", free: "counts neither way", ignored: "not graded" };

// The grader keeps what it read and not where, so each file and line is looked up in the text again.
function stretches(reply, named, ignored, firstLine) {
  const units = [0];
  if (ignored.length) for (const character of reply) units.push(units.at(-1) + character.length);
  const hidden = ignored.map((ends) => ends.map((end) => units[end] ?? reply.length));
  const isSeen = (at) => !hidden.some(([start, end]) => start <= at && at < end);
  const byPath = Map.groupBy(named, (place) => place.path);
  const escaped = [...byPath.keys()].sort((a, b) => b.length - a.length).map((path) => path.replace(/[^\w/]/g, "\\$&"));
  const paths = escaped.length ? [...reply.matchAll(new RegExp(`(?<![\\w.-])(?:${escaped.join("|")})(?!\\w)`, "g"))] : [];
  const mentions = paths.filter((match) => isSeen(match.index));
  const found = hidden.map(([start, end]) => [start, end, "ignored"]);
  mentions.forEach(({ 0: path, index }, at) => {
    const places = byPath.get(path);
    const end = index + path.length;
    const after = reply.slice(end, mentions[at + 1]?.index);
    const on = (number) => places.find((place) => place.first === Number(number) + 1 - firstLine);
    const joined = /^(?::L?|#L)(\d+)(?:-L?\d+)?/.exec(after);
    if (joined && places[0].first != null) {
      if (on(joined[1])) found.push([index, end + joined[0].length, fate(on(joined[1]))]);
    } else if (new Set(places.map(fate)).size === 1) {
      found.push([index, end, fate(places[0])]);
    } else {
      // A heading or a JSON field, with its lines after it. A number after a colon alone is a column.
      for (const number of after.matchAll(/(?<![\w.]|\d:)L?(\d+)\b/g)) {
        const start = end + number.index;
        if (on(number[1]) && isSeen(start)) found.push([start, start + number[0].length, fate(on(number[1]))]);
      }
    }
  });
  return found.sort((a, b) => a[0] - b[0]);
}

function markedReply(reply, named, ignored, firstLine) {
  const pieces = [];
  const kinds = new Set();
  let end = 0;
  for (const [from, to, kind] of stretches(reply, named, ignored, firstLine)) {
    if (from < end) continue;
    pieces.push(reply.slice(end, from), make("mark", reply.slice(from, to), { className: kind, title: FATES[kind] }));
    kinds.add(kind);
    end = to;
  }
  const legend = Object.keys(FATES).filter((kind) => kinds.has(kind));
  return [
    make("pre", reply ? [pieces, reply.slice(end)] : "(empty)", { tabIndex: 0 }),
    legend.length > 0 && hint(["Marks: ", legend.map((kind) => [make("span", FATES[kind], { className: kind }), " "])]),
  ];
}
