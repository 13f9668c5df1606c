using System;
using System.Collections.Generic;
using static Uaix.Native;
using static Uaix.UaixException;

namespace Uaix
{
    /// <summary>
    /// The characters of one game. A method that returns a ticket queues its call and returns at once;
    /// <see cref="Poll"/> has the result in a later frame. If there is no <see cref="Room"/>, it throws.
    /// Disposing of the world blocks like <see cref="Close"/>, but nobody hears of a call that failed.
    /// </summary>
    public sealed class World : Resource
    {
        /// <summary>For a write that depends on nothing that was read.</summary>
        public const string AnyRevision = "any";
        /// <summary>For a write that makes a new record.</summary>
        public const string NoRevision = "none";

        delegate Status Call(Pins pins, out ulong ticket);

        // A view keeps the world that it is of from being collected.
        readonly World owner;

        World(Handle handle, World owner) : base(handle) { this.owner = owner ?? this; }

        /// <summary>Opens a world, boots its characters and starts its worker. It blocks.</summary>
        public static World Open(WorldOptions options)
        {
            if (options == null) throw new ArgumentNullException(nameof(options));
            CheckVersion();
            Handle world;
            using (var pins = new Pins())
            {
                var native = options.ToNative(pins);
                Check(uaix_world_open(ref native, out world));
            }
            return new World(world, null);
        }

        /// <summary>How many characters live.</summary>
        public int CharacterCount => (int)Describe().CharacterCount;

        /// <summary>How many more calls can be queued now.</summary>
        public int Room => (int)Describe().Room;

        /// <summary>The epoch, which each load replaces.</summary>
        public ulong Epoch => Describe().Epoch;

        WorldInfo Describe()
        {
            var info = new WorldInfo { Size = Pins.SizeOf<WorldInfo>() };
            Check(uaix_world_describe(Handle, ref info));
            return info;
        }

        /// <summary>
        /// A view of this world, whose calls end in <see cref="Status.Reloaded"/> if anything has been
        /// loaded since the epoch. Make one when slow work begins. Disposing of it leaves the world open.
        /// </summary>
        public World InEpoch(ulong epoch)
        {
            Handle view;
            Check(uaix_world_in_epoch(Handle, epoch, out view));
            return new World(view, owner);
        }

        /// <summary>The calls that have completed. Call it once a frame; it never waits.</summary>
        public Result[] Poll()
        {
            Handle results;
            Check(uaix_world_poll(Handle, out results));
            return Result.Take(results);
        }

        /// <summary>Blocks until every queued call has completed.</summary>
        public void Flush() => Check(uaix_world_flush(Handle));

        /// <summary>Carries out every queued call, ends the worker, and gives the last results.</summary>
        public Result[] Close()
        {
            Handle results;
            Check(uaix_world_close(Handle, out results));
            Dispose();
            return Result.Take(results);
        }

        /// <summary>The ids of the living characters, in order.</summary>
        public string[] Characters()
        {
            Handle roster;
            Span ids;
            Check(uaix_world_roster(Handle, out roster));
            using (roster)
            {
                Check(uaix_roster_ids(roster, out ids));
                return ids.Texts();
            }
        }

        /// <summary>A character's persona as of the last poll, or null if there is no such character.</summary>
        public Persona Persona(string id)
        {
            Handle persona;
            using (var pins = new Pins())
            {
                var status = uaix_world_persona(Handle, pins.Text(id), out persona);
                if (status == Status.NotFound) return null;
                Check(status);
            }
            return new Persona(persona);
        }

        static ulong Queue(Call call)
        {
            ulong ticket;
            using (var pins = new Pins()) Check(call(pins, out ticket));
            return ticket;
        }

        // If Mono's marshaller throws at a second handle, it never lets go of the first, and the
        // world could not be freed. So a template that is null or disposed of throws before that.
        static ulong Queue(Template template, Call call)
        {
            if (template == null) throw new ArgumentNullException(nameof(template));
            using (new Loan(template.Handle)) return Queue(call);
        }

        /// <summary>Makes a character, under the game's own id.</summary>
        public ulong Spawn(string id, Template from) => Queue(from, (Pins pins, out ulong ticket) =>
            uaix_world_spawn(Handle, pins.Text(id), from.Handle, out ticket));

        /// <summary>Removes a character. Loading a slot that has it brings it back.</summary>
        public ulong Despawn(string id) => Queue((Pins pins, out ulong ticket) =>
            uaix_world_despawn(Handle, pins.Text(id), out ticket));

        /// <summary>Writes a record, if it is at the revision that is expected.</summary>
        public ulong Put(string id, string path, byte[] content, string expect) => Queue((Pins pins, out ulong ticket) =>
        {
            var bytes = pins.Bytes(content, nameof(content));
            return uaix_world_put(Handle, pins.Text(id), pins.Text(path), bytes, pins.Text(expect), out ticket);
        });

        /// <summary>The same, with text.</summary>
        public ulong Put(string id, string path, string text, string expect) =>
            Put(id, path, Pins.Utf8.GetBytes(text), expect);

        /// <summary>Reads any record or attachment, booted or not.</summary>
        public ulong Get(string id, string path) => Queue((Pins pins, out ulong ticket) =>
            uaix_world_get(Handle, pins.Text(id), pins.Text(path), out ticket));

        /// <summary>Boots a character with other options than the world's.</summary>
        public ulong Boot(string id, BootOptions options) => Queue((Pins pins, out ulong ticket) =>
        {
            var native = BootOptions.ToNative(options, pins);
            return uaix_world_boot(Handle, pins.Text(id), ref native, out ticket);
        });

        /// <summary>Merges a template into the characters of its other versions.</summary>
        public ulong Patch(Template to) => Queue(to, (Pins pins, out ulong ticket) =>
            uaix_world_patch(Handle, to.Handle, out ticket));

        /// <summary>Patches one character. If a conflict stays undecided, nothing changes.</summary>
        public ulong Settle(string id, Template to, params Decision[] decisions) => Queue(to, (Pins pins, out ulong ticket) =>
        {
            var native = Array.ConvertAll(decisions, decision => decision.ToNative(pins));
            return uaix_world_settle(Handle, pins.Text(id), to.Handle, native, (UIntPtr)native.Length, out ticket);
        });

        /// <summary>Has a character remember notes, all or none.</summary>
        public ulong Remember(string id, params Note[] notes) => Queue((Pins pins, out ulong ticket) =>
        {
            var native = Array.ConvertAll(notes, note => note.ToNative(pins));
            return uaix_world_remember(Handle, pins.Text(id), native, (UIntPtr)native.Length, out ticket);
        });

        /// <summary>Searches a character's notes, with those that were queued before.</summary>
        public ulong Recall(string id, Query query) => Queue((Pins pins, out ulong ticket) =>
        {
            var native = query.ToNative(pins);
            return uaix_world_recall(Handle, pins.Text(id), ref native, out ticket);
        });

        /// <summary>Erases memories for good, by their ids.</summary>
        public ulong Forget(string id, IEnumerable<string> memories) => Queue((Pins pins, out ulong ticket) =>
            uaix_world_forget(Handle, pins.Text(id), pins.Texts(memories), out ticket));

        /// <summary>Saves every character.</summary>
        public ulong Save(string slot) => Queue((Pins pins, out ulong ticket) =>
            uaix_world_save(Handle, pins.Text(slot), out ticket));

        /// <summary>Makes every character what it was when the slot was saved.</summary>
        public ulong Load(string slot) => Queue((Pins pins, out ulong ticket) =>
            uaix_world_load(Handle, pins.Text(slot), out ticket));

        /// <summary>Lists the slots.</summary>
        public ulong Slots() => Queue((Pins pins, out ulong ticket) =>
            uaix_world_slots(Handle, out ticket));

        /// <summary>Deletes a slot.</summary>
        public ulong DeleteSlot(string slot) => Queue((Pins pins, out ulong ticket) =>
            uaix_world_delete_slot(Handle, pins.Text(slot), out ticket));

        /// <summary>Frees all that no slot can bring back.</summary>
        public ulong Prune() => Queue((Pins pins, out ulong ticket) =>
            uaix_world_prune(Handle, out ticket));

        /// <summary>Makes a self-contained save file, in memory.</summary>
        public ulong ExportSlot(string slot) => Queue((Pins pins, out ulong ticket) =>
            uaix_world_export_slot(Handle, pins.Text(slot), out ticket));

        /// <summary>The same to a path, which is replaced whole or not at all.</summary>
        public ulong ExportSlotTo(string slot, string path) => Queue((Pins pins, out ulong ticket) =>
            uaix_world_export_slot_to(Handle, pins.Text(slot), pins.Text(path), out ticket));

        /// <summary>Takes a save file in as the slot of this name.</summary>
        public ulong ImportSlot(string slot, byte[] file) => Queue((Pins pins, out ulong ticket) =>
            uaix_world_import_slot(Handle, pins.Text(slot), pins.Bytes(file, nameof(file)), out ticket));

        /// <summary>The same from a path.</summary>
        public ulong ImportSlotFrom(string slot, string path) => Queue((Pins pins, out ulong ticket) =>
            uaix_world_import_slot_from(Handle, pins.Text(slot), pins.Text(path), out ticket));
    }
}
