using System;
using System.Collections.Generic;
using static Uaix.Native;
using static Uaix.UaixException;

namespace Uaix
{
    /// <summary>A persona's files, verified and in memory.</summary>
    public sealed class Package : Resource
    {
        delegate Status Reader(Pins pins, out Handle package);

        Package(Handle handle) : base(handle) { }

        static Package Read(Reader read)
        {
            CheckVersion();
            Handle package;
            using (var pins = new Pins()) Check(read(pins, out package));
            return new Package(package);
        }

        /// <summary>Opens a .uaix archive strictly.</summary>
        public static Package FromBytes(byte[] archive) => Read((Pins pins, out Handle package) =>
            uaix_package_from_bytes(pins.Bytes(archive, nameof(archive)), out package));

        /// <summary>Opens a .uaix archive or a sealed folder strictly. It blocks.</summary>
        public static Package Open(string path) =>
            Read((Pins pins, out Handle package) => uaix_package_open(pins.Text(path), out package));

        /// <summary>Reads a folder or ZIP that need not be sealed. It blocks.</summary>
        public static Package Adopt(string path) =>
            Read((Pins pins, out Handle package) => uaix_package_adopt(pins.Text(path), out package));

        /// <summary>Reads a character card or a lorebook: JSON, PNG or CHARX.</summary>
        public static Package FromCard(byte[] card) => Read((Pins pins, out Handle package) =>
            uaix_package_from_card(pins.Bytes(card, nameof(card)), out package));

        /// <summary>Adopts files that are in memory, by their paths.</summary>
        public static Package FromFiles(IEnumerable<KeyValuePair<string, byte[]>> files) =>
            Read((Pins pins, out Handle package) =>
            {
                List<Span> paths = new List<Span>(), contents = new List<Span>();
                foreach (var file in files)
                {
                    paths.Add(pins.Text(file.Key));
                    contents.Add(pins.Bytes(file.Value, nameof(files)));
                }
                return uaix_package_from_files(paths.ToArray(), contents.ToArray(), (UIntPtr)paths.Count, out package);
            });

        /// <summary>What was converted, skipped or chosen while it was read.</summary>
        public string[] Notes()
        {
            Span notes;
            using (new Loan(Handle))
            {
                Check(uaix_package_notes(Handle, out notes));
                return notes.Texts();
            }
        }

        /// <summary>The package as a .uaix archive.</summary>
        public byte[] ToArchive()
        {
            Span archive;
            using (new Loan(Handle))
            {
                Check(uaix_package_archive(Handle, out archive));
                return archive.Bytes();
            }
        }

        /// <summary>Boots it, with no store or world.</summary>
        public Persona Boot(BootOptions options = null)
        {
            Handle persona;
            using (var pins = new Pins())
            {
                var native = BootOptions.ToNative(options, pins);
                Check(uaix_package_boot(Handle, ref native, out persona));
            }
            return new Persona(persona);
        }
    }

    /// <summary>One version of the files that characters are spawned from.</summary>
    public sealed class Template : Resource
    {
        /// <summary>A later template of the same name can be patched into this one's characters.</summary>
        public Template(string name, Package package) : base(Make(name, package)) { }

        static Handle Make(string name, Package package)
        {
            Handle made;
            using (var pins = new Pins()) Check(uaix_template_new(pins.Text(name), package?.Handle, out made));
            return made;
        }
    }
}
