using System;
using System.Text;
using static Uaix.Native;
using static Uaix.UaixException;

namespace Uaix
{
    /// <summary>A booted persona. It never changes, and outlives its package or world.</summary>
    public sealed class Persona : Resource
    {
        internal Persona(Handle handle) : base(handle)
        {
            var info = new PersonaInfo { Size = Pins.SizeOf<PersonaInfo>() };
            Check(uaix_persona_describe(Handle, ref info));
            Id = info.Id.Text();
            Revision = info.Revision.Text();
            RecordCount = (int)info.RecordCount;
        }

        /// <summary>The character's id, or the package's name.</summary>
        public string Id { get; }

        /// <summary>The id of this set of records.</summary>
        public string Revision { get; }

        /// <summary>How many records it has.</summary>
        public int RecordCount { get; }

        /// <summary>The record at this place in startup order.</summary>
        public Record RecordAt(int index)
        {
            var record = Record.Blank();
            using (new Loan(Handle))
            {
                Check(uaix_persona_record(Handle, Pins.Count(index, nameof(index)), ref record));
                return new Record(record);
            }
        }

        /// <summary>The record at this path, or null if none was booted.</summary>
        public Record Find(string path)
        {
            var record = Record.Blank();
            using (new Loan(Handle))
            using (var pins = new Pins())
            {
                var status = uaix_persona_find(Handle, pins.Text(path), ref record);
                if (status == Status.NotFound) return null;
                Check(status);
                return new Record(record);
            }
        }

        /// <summary>Renders it as a prompt.</summary>
        public Prompt Prompt(PromptOptions options = null)
        {
            Handle prompt;
            using (var pins = new Pins())
            {
                var native = (options ?? new PromptOptions()).ToNative(pins);
                Check(uaix_persona_prompt(Handle, ref native, out prompt));
            }
            using (prompt)
            {
                var info = new PromptInfo { Size = Pins.SizeOf<PromptInfo>() };
                Check(uaix_prompt_describe(prompt, ref info));
                return new Prompt(info);
            }
        }
    }

    /// <summary>One file of a persona.</summary>
    public sealed class Record
    {
        internal Record(Native.Record record)
        {
            Path = record.Path.Text();
            Content = record.Content.Bytes();
            Revision = record.Revision.Text();
            MediaType = record.MediaType.Text();
        }

        internal static Native.Record Blank() => new Native.Record { Size = Pins.SizeOf<Native.Record>() };

        /// <summary>Its path.</summary>
        public string Path { get; }
        /// <summary>Its contents.</summary>
        public byte[] Content { get; }
        /// <summary>Its contents as text.</summary>
        public string Text => Encoding.UTF8.GetString(Content);
        /// <summary>Its revision, for a write to expect.</summary>
        public string Revision { get; }
        /// <summary>Such as <c>application/json</c> or <c>text/markdown</c>.</summary>
        public string MediaType { get; }
    }

    /// <summary>A rendered prompt, and what its budget left out.</summary>
    public sealed class Prompt
    {
        internal Prompt(PromptInfo info)
        {
            Text = info.Text.Text();
            Tokens = (int)info.Tokens;
            Omitted = info.Omitted.Texts();
            OmittedMemories = (int)info.OmittedMemories;
            OmittedLore = (int)info.OmittedLore;
            Greetings = info.Greetings.Texts();
        }

        /// <summary>The prompt.</summary>
        public string Text { get; }
        /// <summary>Its size, by a rough count.</summary>
        public int Tokens { get; }
        /// <summary>The paths of the optional records that were left out.</summary>
        public string[] Omitted { get; }
        /// <summary>How many memories were left out.</summary>
        public int OmittedMemories { get; }
        /// <summary>How many passages of lore were left out.</summary>
        public int OmittedLore { get; }
        /// <summary>What a card may open the chat with, the usual one first.</summary>
        public string[] Greetings { get; }
    }
}
