// A game's plug-in, which reload.c loads, runs and unloads.

#include "check.h"

static void play(uint32_t store, const char *path, int is_first) {
    uaix_world *world = open_world(store, path);
    if (is_first) spawn(world, "ann");
    OK(uaix_world_save(world, S("quicksave"), NULL));
    // "gh" has the check for secrets build its tables, which stay for good.
    remember(world, "ann", "A horse went by at night.");
    CHECK(hits(world, "ann", "horse") == 1);
    OK(uaix_world_load(world, S("quicksave"), NULL));
    OK(uaix_free(world));
    FAILS(uaix_free(world), BAD_HANDLE, "has been freed");
}

void cycle(int is_first) {
    play(UAIX_STORE_SQLITE, "game.db", is_first);
    play(UAIX_STORE_FILES, "game", is_first);
    CHECK(uaix_live_handles() == 0);
}
