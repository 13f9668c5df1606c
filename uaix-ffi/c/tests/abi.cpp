// The header as C++, against the static library. It also pins what programs have been compiled
// with: lines may be added here, and none may change.

#include "uaix.h"

#define VALUE(name, number) static_assert(UAIX_##name == number, #name " has changed")
VALUE(STATUS_OK, 0);
VALUE(STATUS_OTHER, 1);
VALUE(STATUS_PANIC, 2);
VALUE(STATUS_BAD_HANDLE, 3);
VALUE(STATUS_BAD_ARGUMENT, 4);
VALUE(STATUS_UNSUPPORTED, 5);
VALUE(STATUS_QUEUE_FULL, 6);
VALUE(STATUS_INVALID, 7);
VALUE(STATUS_NOT_FOUND, 8);
VALUE(STATUS_ALREADY_EXISTS, 9);
VALUE(STATUS_CONFLICT, 10);
VALUE(STATUS_DIVERGED, 11);
VALUE(STATUS_CANNOT_BOOT, 12);
VALUE(STATUS_BUDGET_TOO_SMALL, 13);
VALUE(STATUS_RELOADED, 14);
VALUE(STATUS_BUSY, 15);
VALUE(STATUS_CORRUPT, 16);
VALUE(STATUS_NEWER_FORMAT, 17);
VALUE(STATUS_STORAGE_FULL, 18);
VALUE(STATUS_IO, 19);
VALUE(STATUS_UNSEALED, 20);
VALUE(REPLY_FAILED, 0);
VALUE(REPLY_OK, 1);
VALUE(REPLY_WRITTEN, 2);
VALUE(REPLY_RECORD, 3);
VALUE(REPLY_PERSONA, 4);
VALUE(REPLY_PATCHED, 5);
VALUE(REPLY_REMEMBERED, 6);
VALUE(REPLY_RECALLED, 7);
VALUE(REPLY_FORGOTTEN, 8);
VALUE(REPLY_SAVED, 9);
VALUE(REPLY_LOADED, 10);
VALUE(REPLY_SLOTS, 11);
VALUE(REPLY_EXPORTED, 12);
VALUE(REPLY_PRUNED, 13);
VALUE(SIDE_UNDECIDED, 0);
VALUE(SIDE_OURS, 1);
VALUE(SIDE_THEIRS, 2);
VALUE(SIDE_CONTENT, 3);
VALUE(STORE_SQLITE, 0);
VALUE(STORE_FILES, 1);
VALUE(STORE_MEMORY, 2);
VALUE(PROMPT_NO_NEUTRAL_RULES, 1);
VALUE(QUERY_ALL_CONTEXTS, 1);

// Where each field is, if pointers have 64 bits.
#define AT(type, field, offset) \
    static_assert(sizeof(void *) != 8 || offsetof(uaix_##type, field) == offset, #field " has moved")
AT(str, data, 0);
AT(str, length, 8);
AT(bytes, data, 0);
AT(bytes, length, 8);
AT(strs, items, 0);
AT(strs, count, 8);
AT(boot_options, triggers, 8);
AT(boot_options, clearance, 24);
AT(persona_info, id, 8);
AT(persona_info, revision, 24);
AT(persona_info, record_count, 40);
AT(record, path, 8);
AT(record, content, 24);
AT(record, revision, 40);
AT(record, media_type, 56);
AT(prompt_options, budget, 8);
AT(prompt_options, memories, 16);
AT(prompt_options, platform_notes, 32);
AT(prompt_options, user, 48);
AT(prompt_options, character, 64);
AT(prompt_options, messages, 80);
AT(prompt_options, count_tokens, 96);
AT(prompt_options, count_context, 104);
AT(prompt_options, flags, 112);
AT(prompt_info, text, 8);
AT(prompt_info, tokens, 24);
AT(prompt_info, omitted, 32);
AT(prompt_info, omitted_memories, 48);
AT(prompt_info, omitted_lore, 56);
AT(prompt_info, greetings, 64);
AT(world_options, project, 8);
AT(world_options, path, 24);
AT(world_options, store, 40);
AT(world_options, queue, 44);
AT(world_options, boot, 48);
AT(world_options, index_folder, 56);
AT(world_info, character_count, 8);
AT(world_info, room, 16);
AT(world_info, epoch, 24);
AT(decision, path, 8);
AT(decision, side, 24);
AT(decision, content, 32);
AT(note, text, 8);
AT(note, speaker, 24);
AT(note, thread, 40);
AT(note, context, 56);
AT(note, reference, 72);
AT(note, at, 88);
AT(query, text, 8);
AT(query, limit, 24);
AT(query, max_tokens, 32);
AT(query, contexts, 40);
AT(query, speaker, 56);
AT(query, since, 72);
AT(query, before, 80);
AT(query, flags, 88);
AT(result, count, 8);
AT(result, ticket, 16);
AT(result, status, 24);
AT(result, reply, 28);
AT(result, code, 32);
AT(result, message, 48);
AT(result, revision, 64);
AT(result, ids, 80);
AT(result, file, 96);
AT(result, epoch, 112);
AT(result, freed_revisions, 120);
AT(result, freed_bytes, 128);
AT(hit, id, 8);
AT(hit, text, 24);
AT(hit, speaker, 40);
AT(hit, context, 56);
AT(hit, reference, 72);
AT(hit, at, 88);
AT(hit, score, 96);
AT(slot, name, 8);
AT(slot, character_count, 24);
AT(slot, at, 32);
AT(refusal, id, 8);
AT(refusal, status, 24);
AT(refusal, code, 32);
AT(refusal, message, 48);
AT(refusal, conflict_count, 64);
AT(conflict, path, 8);
AT(conflict, base, 24);
AT(conflict, ours, 40);
AT(conflict, theirs, 56);

int main() {
    uaix_world_options options = UAIX_INIT(uaix_world_options);
    options.project = uaix_cstr("game");
    options.path = uaix_cstr("game.db");
    options.store = UAIX_STORE_SQLITE;
    uaix_world *world = nullptr;
    bool works = uaix_abi_version() == UAIX_ABI_VERSION &&
                 uaix_world_open(&options, &world) == UAIX_STATUS_OK &&
                 uaix_free(world) == UAIX_STATUS_OK && uaix_free(world) == UAIX_STATUS_BAD_HANDLE;
    return works ? 0 : 1;
}
