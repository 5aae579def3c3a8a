// Sets two tools head to head, on the cases that both were asked.
const MEASURES = ["right", "time", "tokens"];
const MOST_LISTED = 500;

function meeting(group, sides, names) {
  const only = [[], []];
  let [asked, both] = [0, 0];
  group.cases.forEach((each, at) => {
    const marks = sides.map((side) => side.right[at] ?? "-");
    if (marks.includes("-")) return;
    asked++;
    if (marks[0] !== marks[1]) only[marks.indexOf("1")].push(each);
    else if (marks[0] === "1") both++;
  });
  const ahead = MEASURES.map((_, measure) => sides.findIndex((side, at) => side.beats[measure].includes(names[1 - at])));
  return { group, sides, only, asked, both, ahead };
}

function meetingRow({ group, sides, only, asked, ahead }) {
  const figures = MEASURES.flatMap((_, measure) =>
    sides.map((side, at) => {
      const [text, value, entry] = side.figures[measure] ?? ["", null, null];
      const shown = [make("b", text), !measure && side.isByFile && [" ", make("small", "by file")]];
      const className = `number${ahead[measure] === at ? " ahead" : ""}`;
      return make("td", entry === null ? text : make("button", shown, { dataset: { entry } }), { className, dataset: value === null ? {} : { value } });
    }),
  );
  const counts = [only[0].length, only[1].length, asked].map((number) => make("td", number, { className: "number" }));
  return make("tr", [make("th", group.repo, { scope: "row", className: "key short" }), figures, counts]);
}

function onlyRight(meetings, names, at) {
  const cases = meetings.flatMap(({ group, sides, only }) => only[at].map((each) => [group.repo, sides, ...each]));
  if (!cases.length) return hint(`There is no case that only ${names[at]} got right.`);
  const item = ([repo, sides, id, asked]) =>
    make("li", [
      `${repo}: ${id} ${asked} `,
      make("span", [link("the right reply", { samples: sides[at].series, case: id }), ", ", link("the miss", { samples: sides[1 - at].series, case: id })]),
    ]);
  const list = make("ul", null);
  function ontoggle() {
    if (list.children.length) return;
    list.append(...cases.slice(0, MOST_LISTED).map(item));
    if (cases.length > MOST_LISTED) list.append(make("li", `And ${digits(cases.length - MOST_LISTED)} more.`));
  }
  const summary = make("summary", `${counted(cases.length, "case")} that only ${names[at]} got right`);
  return make("details", [summary, list], { ontoggle, open: cases.length <= 5 });
}

function jobMeetings(meetings, names) {
  const { title } = meetings[0].group;
  const headings = [...MEASURES, "only one right"].flatMap((measure) => names.map((name) => [measure, " ", make("small", name)]));
  const head = [make("th", "repo", { scope: "col", className: "key" }), [...headings, "cases"].map((text) => make("th", text, { scope: "col", className: "number" }))];
  const table = make("table", [make("thead", make("tr", head)), make("tbody", meetings.map(meetingRow))], { dataset: { take: "" } });
  const lists = make("div", [0, 1].map((at) => make("div", onlyRight(meetings, names, at))), { className: "only" });
  return make("section", [make("h3", title), scroller(table, `${names.join(" against ")}: ${title}`), lists]);
}

function overall(meetings, names) {
  const sum = (count) => meetings.reduce((total, each) => total + count(each), 0);
  const [asked, both] = [sum((each) => each.asked), sum((each) => each.both)];
  const only = [0, 1].map((at) => sum((each) => each.only[at].length));
  const sides = names.map((name, at) => {
    const wins = ["better answers", "faster", "fewer tokens"].map((words, measure) => [words, sum((each) => each.ahead[measure] === at)]);
    const sure = wins.filter(([, number]) => number).map(([words, number]) => `${words} in ${number}`);
    return make("div", [
      make("p", make("strong", link(name, { tool: name })), { className: "use" }),
      make("p", `Right on ${digits(both + only[at])} of ${digits(asked)}, and alone on ${digits(only[at])}.`),
      hint(sure.length ? `Surely ahead, of the ${counted(meetings.length, "row")} below: ${sure.join(", ")}.` : "It is surely ahead in no row below."),
    ], { className: "panel" });
  });
  const isUnlike = meetings.some(({ sides }) => sides[0].isByFile !== sides[1].isByFile);
  return [
    make("div", sides, { className: "jobs" }),
    hint([
      `Both got ${digits(both)} right, and neither ${digits(asked - both - only[0] - only[1])}. A blue figure is surely ahead, by the verdicts. `,
      "Those judge time and tokens only between tools that are nearly as right as the best. ",
      isUnlike && "One is graded by file, which is far easier than by line, so their counts do not compare.",
    ]),
  ];
}

async function headToHead(names, wanted) {
  if (names[0] === names[1]) return [hint("Choose two different tools.")];
  const [groups, ours, theirs] = await Promise.all([part("cases"), ...names.map((name) => part(`answers-${backends.indexOf(name)}`))]);
  const meetings = ours.flatMap((own) => {
    const [group, other] = [groups[own.group], theirs.find((each) => each.group === own.group)];
    return other && fits({ ...group.of, repo: [group.repo] }, wanted) ? [meeting(group, [own, other], names)] : [];
  });
  if (!meetings.length) return [hint("These two were graded on no case in common, within the filters.")];
  const jobs = Map.groupBy(meetings, (each) => each.group.key);
  return [...overall(meetings, names), ...[...jobs.values()].map((own) => jobMeetings(own, names))];
}
