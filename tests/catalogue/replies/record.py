"""Turns `bench-run export DIR --replies`, on stdin, into the lines of recorded.jsonl."""

import json
import sys


def recorded(row):
    if row["transport"] == "command":
        blocks = [row["raw_reply"]]
    else:
        blocks = [block["text"] for block in json.loads(row["raw_reply"])["content"]]
    return {**{key: row[key] for key in ("backend", "version", "task", "case")}, "blocks": blocks}


if __name__ == "__main__":
    rows = (json.loads(line) for line in sys.stdin)
    print("\n".join(sorted(json.dumps(recorded(row)) for row in rows if row["status"] != "na")))
