using System;
using System.Runtime.InteropServices;

// The library fills in the structs' fields.
#pragma warning disable 649

namespace Uaix
{
    // uaix.h, as C# sees it. Every struct is blittable and nothing calls back, so an ahead-of-time
    // compiler needs no help. A Span is a uaix_str, uaix_strs or uaix_bytes.
    internal static class Native
    {
        internal const uint AbiVersion = 1;

#if UAIX_STATIC || (UNITY_IOS && !UNITY_EDITOR)
        const string Library = "__Internal";
#else
        const string Library = "uaix_ffi";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        internal struct BootOptions
        {
            internal UIntPtr Size;
            internal Span Triggers, Clearance;
        }

        internal struct PersonaInfo
        {
            internal UIntPtr Size;
            internal Span Id, Revision;
            internal UIntPtr RecordCount;
        }

        internal struct Record
        {
            internal UIntPtr Size;
            internal Span Path, Content, Revision, MediaType;
        }

        internal struct PromptOptions
        {
            internal UIntPtr Size, Budget;
            internal Span Memories, PlatformNotes, User, Character, Messages;
            internal IntPtr CountTokens, CountContext;
            internal UIntPtr Flags;
        }

        internal struct PromptInfo
        {
            internal UIntPtr Size;
            internal Span Text;
            internal UIntPtr Tokens;
            internal Span Omitted;
            internal UIntPtr OmittedMemories, OmittedLore;
            internal Span Greetings;
        }

        internal struct WorldOptions
        {
            internal UIntPtr Size;
            internal Span Project, Path;
            internal uint Store, Queue;
            internal IntPtr Boot;
            internal Span IndexFolder;
        }

        internal struct WorldInfo
        {
            internal UIntPtr Size, CharacterCount, Room;
            internal ulong Epoch;
        }

        internal struct Decision
        {
            internal UIntPtr Size;
            internal Span Path;
            internal UIntPtr Side;
            internal Span Content;
        }

        internal struct Note
        {
            internal UIntPtr Size;
            internal Span Text, Speaker, Thread, Context, Reference;
            internal IntPtr At;
        }

        internal struct Query
        {
            internal UIntPtr Size;
            internal Span Text;
            internal UIntPtr Limit, MaxTokens;
            internal Span Contexts, Speaker;
            internal IntPtr Since, Before;
            internal UIntPtr Flags;
        }

        internal struct Result
        {
            internal UIntPtr Size, Count;
            internal ulong Ticket;
            internal Status Status;
            internal Reply Reply;
            internal Span Code, Message, Revision, Ids, File;
            internal ulong Epoch, FreedRevisions, FreedBytes;
        }

        internal struct Hit
        {
            internal UIntPtr Size;
            internal Span Id, Text, Speaker, Context, Reference;
            internal long At;
            internal double Score;
        }

        internal struct Slot
        {
            internal UIntPtr Size;
            internal Span Name;
            internal UIntPtr CharacterCount;
            internal ulong At;
        }

        internal struct Refusal
        {
            internal UIntPtr Size;
            internal Span Id;
            internal Status Status;
            internal Span Code, Message;
            internal UIntPtr ConflictCount;
        }

        internal struct Conflict
        {
            internal UIntPtr Size;
            internal Span Path, Base, Ours, Theirs;
        }

        [DllImport(Library, CallingConvention = C)]
        internal static extern uint uaix_abi_version();
        [DllImport(Library, CallingConvention = C)]
        internal static extern Span uaix_last_message();
        [DllImport(Library, CallingConvention = C)]
        internal static extern Span uaix_last_code();
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_free(IntPtr handle);
        [DllImport(Library, CallingConvention = C)]
        internal static extern UIntPtr uaix_live_handles();
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_package_from_bytes(Span archive, out Handle package);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_package_open(Span path, out Handle package);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_package_adopt(Span path, out Handle package);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_package_from_files(
            Span[] paths, Span[] contents, UIntPtr count, out Handle package);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_package_from_card(Span card, out Handle package);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_package_notes(Handle package, out Span notes);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_package_archive(Handle package, out Span archive);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_template_new(Span name, Handle package, out Handle made);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_package_boot(Handle package, ref BootOptions options, out Handle persona);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_persona_describe(Handle persona, ref PersonaInfo info);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_persona_record(Handle persona, UIntPtr index, ref Record record);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_persona_find(Handle persona, Span path, ref Record record);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_persona_prompt(Handle persona, ref PromptOptions options, out Handle prompt);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_prompt_describe(Handle prompt, ref PromptInfo info);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_open(ref WorldOptions options, out Handle world);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_describe(Handle world, ref WorldInfo info);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_in_epoch(Handle world, ulong epoch, out Handle view);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_poll(Handle world, out Handle results);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_flush(Handle world);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_close(Handle world, out Handle results);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_roster(Handle world, out Handle roster);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_roster_ids(Handle roster, out Span ids);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_persona(Handle world, Span id, out Handle persona);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_spawn(Handle world, Span id, Handle from, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_despawn(Handle world, Span id, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_put(
            Handle world, Span id, Span path, Span content, Span expect, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_get(Handle world, Span id, Span path, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_boot(Handle world, Span id, ref BootOptions options, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_patch(Handle world, Handle to, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_settle(
            Handle world, Span id, Handle to, Decision[] decisions, UIntPtr count, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_remember(
            Handle world, Span id, Note[] notes, UIntPtr count, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_recall(Handle world, Span id, ref Query query, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_forget(Handle world, Span id, Span memories, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_save(Handle world, Span slot, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_load(Handle world, Span slot, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_slots(Handle world, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_delete_slot(Handle world, Span slot, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_prune(Handle world, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_export_slot(Handle world, Span slot, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_export_slot_to(Handle world, Span slot, Span path, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_import_slot(Handle world, Span slot, Span file, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_world_import_slot_from(Handle world, Span slot, Span path, out ulong ticket);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_results_count(Handle results, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_results_get(Handle results, UIntPtr index, ref Result result);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_results_hit(Handle results, UIntPtr index, UIntPtr item, ref Hit hit);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_results_slot(Handle results, UIntPtr index, UIntPtr item, ref Slot slot);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_results_refusal(
            Handle results, UIntPtr index, UIntPtr item, ref Refusal refusal);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_results_conflict(
            Handle results, UIntPtr index, UIntPtr item, UIntPtr which, ref Conflict conflict);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_results_record(Handle results, UIntPtr index, ref Record record);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status uaix_results_persona(Handle results, UIntPtr index, out Handle persona);
    }
}
