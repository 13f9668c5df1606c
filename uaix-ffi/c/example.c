// A character is spawned, saved, wronged and reloaded, and does not remember the wrong.
//
//     example examples/lighthouse-keeper game.db

#include <stdio.h>
#include <stdlib.h>

#include "uaix.h"

#define PRINTED(str) (int)(str).length, (str).data

static void stop(uaix_str message) {
    fprintf(stderr, "%.*s\n", PRINTED(message));
    exit(EXIT_FAILURE);
}

static void must(uaix_status status) {
    if (status != UAIX_STATUS_OK) stop(uaix_last_message());
}

// What a game does once a frame. It returns whether the call of the ticket `awaited` has completed.
static int frame(uaix_world *world, uint64_t awaited) {
    uaix_results *results;
    size_t count;
    int arrived = 0;
    must(uaix_world_poll(world, &results));
    must(uaix_results_count(results, &count));
    for (size_t i = 0; i < count; i++) {
        uaix_result result = UAIX_INIT(uaix_result);
        must(uaix_results_get(results, i, &result));
        if (result.status != UAIX_STATUS_OK) stop(result.message);
        arrived |= result.ticket == awaited;
        if (result.reply != UAIX_REPLY_RECALLED) continue;

        printf("She recalls %zu:\n", result.count);
        for (size_t item = 0; item < result.count; item++) {
            uaix_hit hit = UAIX_INIT(uaix_hit);
            must(uaix_results_hit(results, i, item, &hit));
            printf("  %.*s\n", PRINTED(hit.text));
        }
    }
    must(uaix_free(results));
    return arrived;
}

static void remember(uaix_world *world, uaix_str id, const char *text) {
    uaix_note note = UAIX_INIT(uaix_note);
    note.text = uaix_cstr(text);
    must(uaix_world_remember(world, id, &note, 1, NULL));
}

static void recall(uaix_world *world, uaix_str id, const char *words) {
    uaix_query query = UAIX_INIT(uaix_query);
    uint64_t ticket;
    query.text = uaix_cstr(words);
    must(uaix_world_recall(world, id, &query, &ticket));
    // A game would draw its next frame here. This one has nothing to do but wait.
    while (!frame(world, ticket)) must(uaix_world_flush(world));
}

static void spawn_unless_living(uaix_world *world, uaix_str id, const char *asset) {
    uaix_persona *persona;
    uaix_package *package;
    uaix_template *keeper;
    if (uaix_world_persona(world, id, &persona) == UAIX_STATUS_OK) {
        must(uaix_free(persona));
        return;
    }
    must(uaix_package_adopt(uaix_cstr(asset), &package));
    must(uaix_template_new(uaix_cstr("keeper"), package, &keeper));
    must(uaix_world_spawn(world, id, keeper, NULL));
    must(uaix_free(package));
    must(uaix_free(keeper));
    remember(world, id, "The player mended the lamp.");
}

static void print_prompt(uaix_world *world, uaix_str id) {
    uaix_persona *persona;
    uaix_prompt *prompt;
    uaix_prompt_info info = UAIX_INIT(uaix_prompt_info);
    must(uaix_world_persona(world, id, &persona));
    must(uaix_persona_prompt(persona, NULL, &prompt));
    must(uaix_prompt_describe(prompt, &info));
    printf("Her prompt has %zu tokens.\n", info.tokens);
    must(uaix_free(prompt));
    must(uaix_free(persona));
}

int main(int argc, char **argv) {
    if (argc != 3) stop(uaix_cstr("usage: example PERSONA DATABASE"));
    if (uaix_abi_version() < UAIX_ABI_VERSION) stop(uaix_cstr("the library is too old"));

    uaix_world *world;
    uaix_world_options options = UAIX_INIT(uaix_world_options);
    options.project = uaix_cstr("my-game");
    options.path = uaix_cstr(argv[2]);
    must(uaix_world_open(&options, &world));

    uaix_str odile = uaix_cstr("odile"), quicksave = uaix_cstr("quicksave");
    spawn_unless_living(world, odile, argv[1]);
    must(uaix_world_save(world, quicksave, NULL));
    remember(world, odile, "The player smashed the lamp.");
    recall(world, odile, "What happened to the lamp?");

    puts("The player loads the save.");
    must(uaix_world_load(world, quicksave, NULL));
    recall(world, odile, "What happened to the lamp?");
    print_prompt(world, odile);

    must(uaix_free(world));
    return EXIT_SUCCESS;
}
