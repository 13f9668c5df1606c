"""Times LangGraph's SqliteStore reading a persona of 27 documents of 1 KB, in one batch.

The arguments are the database and how many personas to fill it with. Each line of input
names personas, and gets one line for each: the nanoseconds that reading it took.
"""

import sqlite3
import sys
import time

from langgraph.store.base import GetOp, PutOp
from langgraph.store.sqlite import SqliteStore

DOCUMENTS = 27

connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
store = SqliteStore(connection)
store.setup()


def namespace(persona):
    return (f"npc-{persona}",)


for persona in range(int(sys.argv[2])):
    value = {"depth_level_0_to_10": 5, "seed": persona, "notes": "tide lamp " * 97}
    store.batch([PutOp(namespace(persona), f"record-{n}", value) for n in range(DOCUMENTS)])
connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
print("ready", flush=True)

for line in sys.stdin:
    times = []
    for persona in map(int, line.split()):
        wanted = [GetOp(namespace(persona), f"record-{n}", refresh_ttl=False) for n in range(DOCUMENTS)]
        start = time.perf_counter_ns()
        found = store.batch(wanted)
        times.append(time.perf_counter_ns() - start)
        assert all(found)
    print(*times, sep="\n", flush=True)
