using System;
using static Uaix.Native;
using static Uaix.UaixException;

namespace Uaix
{
    /// <summary>One completed call. If it wrote and did not fail, what it wrote is durable.</summary>
    public sealed class Result
    {
        internal Result(Handle results, UIntPtr index)
        {
            var result = new Native.Result { Size = Pins.SizeOf<Native.Result>() };
            Check(uaix_results_get(results, index, ref result));
            Ticket = result.Ticket;
            Reply = result.Reply;
            if (result.Status != Status.Ok)
                Error = new UaixException(result.Status, result.Code.Text(), result.Message.Text());
            Revision = result.Revision.Text();
            Ids = result.Ids.Texts();
            File = result.File.Bytes();
            Epoch = result.Epoch;
            FreedRevisions = result.FreedRevisions;
            FreedBytes = result.FreedBytes;
            switch (Reply)
            {
                case Reply.Recalled:
                    Hits = Each(result.Count, item => new Hit(results, index, item));
                    break;
                case Reply.Saved:
                case Reply.Loaded:
                case Reply.Slots:
                    Slots = Each(result.Count, item => new Slot(results, index, item));
                    break;
                case Reply.Patched:
                case Reply.Failed:
                    Refusals = Each(result.Count, item => new Refusal(results, index, item));
                    break;
                case Reply.Record:
                    var record = Record.Blank();
                    Check(uaix_results_record(results, index, ref record));
                    Record = new Record(record);
                    break;
                case Reply.Persona:
                    Handle persona;
                    Check(uaix_results_persona(results, index, out persona));
                    Persona = new Persona(persona);
                    break;
            }
        }

        // Copies the results out, and frees them.
        internal static Result[] Take(Handle results)
        {
            using (results)
            {
                UIntPtr count;
                Check(uaix_results_count(results, out count));
                return Each(count, index => new Result(results, index));
            }
        }

        internal static T[] Each<T>(UIntPtr count, Func<UIntPtr, T> read)
        {
            if (count == UIntPtr.Zero) return Array.Empty<T>();
            var items = new T[(int)count];
            for (int i = 0; i < items.Length; i++) items[i] = read((UIntPtr)i);
            return items;
        }

        /// <summary>The ticket that the call gave.</summary>
        public ulong Ticket { get; }
        /// <summary>Why it failed, or null.</summary>
        public UaixException Error { get; }
        /// <summary>What it has to say.</summary>
        public Reply Reply { get; }
        /// <summary>A record's new revision.</summary>
        public string Revision { get; }
        /// <summary>The ids of characters or memories.</summary>
        public string[] Ids { get; }
        /// <summary>What recall found, the best first.</summary>
        public Hit[] Hits { get; } = Array.Empty<Hit>();
        /// <summary>The slots, or the one that was saved or loaded.</summary>
        public Slot[] Slots { get; } = Array.Empty<Slot>();
        /// <summary>The characters that a patch left as they were.</summary>
        public Refusal[] Refusals { get; } = Array.Empty<Refusal>();
        /// <summary>The record that was read.</summary>
        public Record Record { get; }
        /// <summary>The persona that was booted, which is yours to dispose of.</summary>
        public Persona Persona { get; }
        /// <summary>A save file.</summary>
        public byte[] File { get; }
        /// <summary>The epoch in which the call was carried out, or the one that a load began.</summary>
        public ulong Epoch { get; }
        /// <summary>How many revisions a prune freed.</summary>
        public ulong FreedRevisions { get; }
        /// <summary>The bytes of their content.</summary>
        public ulong FreedBytes { get; }
    }

    /// <summary>One note that recall found. Give it to a model only through <see cref="PromptOptions.Memories"/>.</summary>
    public sealed class Hit
    {
        internal Hit(Handle results, UIntPtr index, UIntPtr item)
        {
            var hit = new Native.Hit { Size = Pins.SizeOf<Native.Hit>() };
            Check(uaix_results_hit(results, index, item, ref hit));
            Id = hit.Id.Text();
            Text = hit.Text.Text();
            Speaker = hit.Speaker.Text();
            Context = hit.Context.Text();
            Reference = hit.Reference.Text();
            UnixMilliseconds = hit.At;
            Score = hit.Score;
        }

        /// <summary>Its id, to forget it by.</summary>
        public string Id { get; }
        /// <summary>Its text.</summary>
        public string Text { get; }
        /// <summary>Who said it, or null.</summary>
        public string Speaker { get; }
        /// <summary>Its context, or null.</summary>
        public string Context { get; }
        /// <summary>The game's own id for it, or null.</summary>
        public string Reference { get; }
        /// <summary>When it happened or was stored. That may be before the year 1.</summary>
        public long UnixMilliseconds { get; }
        /// <summary>How well it fits, within one recall.</summary>
        public double Score { get; }
    }

    /// <summary>A saved moment of a whole world.</summary>
    public sealed class Slot
    {
        internal Slot(Handle results, UIntPtr index, UIntPtr item)
        {
            var slot = new Native.Slot { Size = Pins.SizeOf<Native.Slot>() };
            Check(uaix_results_slot(results, index, item, ref slot));
            Name = slot.Name.Text();
            CharacterCount = (int)slot.CharacterCount;
            At = DateTimeOffset.FromUnixTimeMilliseconds((long)slot.At);
        }

        /// <summary>Its name.</summary>
        public string Name { get; }
        /// <summary>How many characters it has.</summary>
        public int CharacterCount { get; }
        /// <summary>When it was saved.</summary>
        public DateTimeOffset At { get; }
    }

    /// <summary>A character that a patch left as it was.</summary>
    public sealed class Refusal
    {
        internal Refusal(Handle results, UIntPtr index, UIntPtr item)
        {
            var refusal = new Native.Refusal { Size = Pins.SizeOf<Native.Refusal>() };
            Check(uaix_results_refusal(results, index, item, ref refusal));
            Id = refusal.Id.Text();
            Error = new UaixException(refusal.Status, refusal.Code.Text(), refusal.Message.Text());
            Conflicts = Result.Each(refusal.ConflictCount, which => new Conflict(results, index, item, which));
        }

        /// <summary>The character's id.</summary>
        public string Id { get; }
        /// <summary>Why.</summary>
        public UaixException Error { get; }
        /// <summary>Its conflicts, if it has diverged.</summary>
        public Conflict[] Conflicts { get; }
    }

    /// <summary>A record that both a character and its template have changed. A side that lacks it is null.</summary>
    public sealed class Conflict
    {
        internal Conflict(Handle results, UIntPtr index, UIntPtr item, UIntPtr which)
        {
            var conflict = new Native.Conflict { Size = Pins.SizeOf<Native.Conflict>() };
            Check(uaix_results_conflict(results, index, item, which, ref conflict));
            Path = conflict.Path.Text();
            Base = conflict.Base.Bytes();
            Ours = conflict.Ours.Bytes();
            Theirs = conflict.Theirs.Bytes();
        }

        /// <summary>The record's path.</summary>
        public string Path { get; }
        /// <summary>What both started from.</summary>
        public byte[] Base { get; }
        /// <summary>What the character has.</summary>
        public byte[] Ours { get; }
        /// <summary>What the new template has.</summary>
        public byte[] Theirs { get; }
    }
}
