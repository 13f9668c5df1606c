// A program that has its own SQLite. The library either keeps apart from it, or shares it.

#include <sqlite3.h>

#include "check.h"

int main(int argc, char **argv) {
    CHECK(argc == 2);
    uaix_world *world = open_world(UAIX_STORE_SQLITE, "game.db");
    spawn(world, "ann");
    OK(uaix_world_save(world, S("dawn"), NULL));
    remember(world, "ann", "A horse was stolen.");
    CHECK(hits(world, "ann", "horse") == 1);
    OK(uaix_world_load(world, S("dawn"), NULL));
    OK(uaix_world_prune(world, NULL));
    CHECK(hits(world, "ann", "horse") == 0);
    // The program has opened nothing yet, so its SQLite is in use only if the library uses it.
    CHECK((sqlite3_memory_used() > 0) == !strcmp(argv[1], "shared"));
    OK(uaix_free(world));

    sqlite3 *own;
    CHECK(sqlite3_open("game.db", &own) == SQLITE_OK);
    CHECK(sqlite3_exec(own, "SELECT * FROM uaix_format", NULL, NULL, NULL) == SQLITE_OK);
    CHECK(sqlite3_close(own) == SQLITE_OK);
    return 0;
}
