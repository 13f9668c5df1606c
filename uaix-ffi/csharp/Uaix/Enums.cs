namespace Uaix
{
    /// <summary>How a call ended. Take a number that is not here as <see cref="Other"/>.</summary>
    public enum Status
    {
        /// <summary>It worked.</summary>
        Ok = 0,
        /// <summary>A failure that has no status of its own. Its code and message say more.</summary>
        Other = 1,
        /// <summary>A fault in this library. Please report it, with the message.</summary>
        Panic = 2,
        /// <summary>A handle is null, freed, closed or of another type.</summary>
        BadHandle = 3,
        /// <summary>A pointer is null, text is not UTF-8, or an index, size or constant is out of range.</summary>
        BadArgument = 4,
        /// <summary>A struct sets a field that this version of the library does not have.</summary>
        Unsupported = 5,
        /// <summary>The call was not queued. Poll, and make it again in a later frame.</summary>
        QueueFull = 6,
        /// <summary>A file, name, path or text breaks a rule. Nothing was written.</summary>
        Invalid = 7,
        /// <summary>There is no such character, record, slot or ticket.</summary>
        NotFound = 8,
        /// <summary>The name is in use.</summary>
        AlreadyExists = 9,
        /// <summary>A write expected a revision that is not the record's latest.</summary>
        Conflict = 10,
        /// <summary>A template and a character have both changed a record.</summary>
        Diverged = 11,
        /// <summary>The package is sound, but cannot start as it is.</summary>
        CannotBoot = 12,
        /// <summary>The required part of a prompt is over the budget.</summary>
        BudgetTooSmall = 13,
        /// <summary>The call was made for an epoch that a load has ended. Nothing was written.</summary>
        Reloaded = 14,
        /// <summary>Other writers kept winning. Nothing was written, and the call can be made again.</summary>
        Busy = 15,
        /// <summary>What is stored is damaged.</summary>
        Corrupt = 16,
        /// <summary>A newer release wrote the store or file, which was left untouched.</summary>
        NewerFormat = 17,
        /// <summary>The disk has no room.</summary>
        StorageFull = 18,
        /// <summary>A file or the store could not be reached, read or written.</summary>
        Io = 19,
        /// <summary>Files of the file store were edited by hand, and have not been sealed.</summary>
        Unsealed = 20,
    }

    /// <summary>Where a world is kept.</summary>
    public enum Store : uint
    {
        /// <summary>In a SQLite file.</summary>
        Sqlite = 0,
        /// <summary>In a folder of files that people can read and edit.</summary>
        Files = 1,
        /// <summary>In memory, until the world is closed. Its slots can still be exported.</summary>
        Memory = 2,
    }

    /// <summary>How a conflict is settled.</summary>
    public enum Side : uint
    {
        /// <summary>It is not.</summary>
        Undecided = 0,
        /// <summary>The character keeps its record.</summary>
        Ours = 1,
        /// <summary>It takes the template's.</summary>
        Theirs = 2,
        /// <summary>It takes the decision's content.</summary>
        Content = 3,
    }

    /// <summary>What a call has to say, and so which members of its <see cref="Result"/> are set.</summary>
    public enum Reply : uint
    {
        /// <summary>The call failed. If it diverged, see Refusals.</summary>
        Failed = 0,
        /// <summary>It worked.</summary>
        Ok = 1,
        /// <summary>See Revision.</summary>
        Written = 2,
        /// <summary>See Record.</summary>
        Record = 3,
        /// <summary>See Persona.</summary>
        Persona = 4,
        /// <summary>See Ids, the characters that were updated, and Refusals.</summary>
        Patched = 5,
        /// <summary>See Ids, which are in the notes' order.</summary>
        Remembered = 6,
        /// <summary>See Hits.</summary>
        Recalled = 7,
        /// <summary>See Ids, the memories that were erased.</summary>
        Forgotten = 8,
        /// <summary>See Slots.</summary>
        Saved = 9,
        /// <summary>See Ids, the characters that changed, Epoch and Slots.</summary>
        Loaded = 10,
        /// <summary>See Slots.</summary>
        Slots = 11,
        /// <summary>See File.</summary>
        Exported = 12,
        /// <summary>See FreedRevisions and FreedBytes.</summary>
        Pruned = 13,
    }
}
