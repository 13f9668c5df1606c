using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Uaix
{
    // A pointer and a length. What the library lends is copied out, so its handle must be alive.
    internal struct Span
    {
        internal IntPtr Data;
        internal UIntPtr Length;

        internal byte[] Bytes()
        {
            if (Data == IntPtr.Zero) return null;
            var bytes = new byte[checked((int)(ulong)Length)];
            Marshal.Copy(Data, bytes, 0, bytes.Length);
            return bytes;
        }

        internal string Text() => Data == IntPtr.Zero ? null : Encoding.UTF8.GetString(Bytes());

        internal string[] Texts()
        {
            var texts = new string[(int)Length];
            for (int i = 0; i < texts.Length; i++)
            {
                var data = Marshal.ReadIntPtr(Data, 2 * i * IntPtr.Size);
                var length = Marshal.ReadIntPtr(Data, (2 * i + 1) * IntPtr.Size);
                texts[i] = new Span { Data = data, Length = (UIntPtr)(long)length }.Text();
            }
            return texts;
        }
    }

    // Pins the arguments of one call.
    internal sealed class Pins : IDisposable
    {
        // Half of a surrogate pair throws, where the default would store another character.
        internal static readonly Encoding Utf8 = new UTF8Encoding(false, true);

        readonly List<GCHandle> pinned = new List<GCHandle>();

        internal static UIntPtr SizeOf<T>() => (UIntPtr)Marshal.SizeOf(typeof(T));

        internal static UIntPtr Count(int count, string name)
        {
            if (count < 0) throw new ArgumentOutOfRangeException(name, count, "It cannot be negative.");
            return (UIntPtr)count;
        }

        internal IntPtr Pin(object blittable)
        {
            var pin = GCHandle.Alloc(blittable, GCHandleType.Pinned);
            pinned.Add(pin);
            return pin.AddrOfPinnedObject();
        }

        internal Span Bytes(byte[] bytes, string name)
        {
            if (bytes == null) throw new ArgumentNullException(name);
            return new Span { Data = Pin(bytes), Length = (UIntPtr)bytes.Length };
        }

        internal Span Text(string text) => text == null ? default(Span) : Bytes(Utf8.GetBytes(text), null);

        internal Span Texts(IEnumerable<string> texts)
        {
            if (texts == null) return default(Span);
            var spans = new List<Span>();
            foreach (var text in texts) spans.Add(Text(text));
            return new Span { Data = Pin(spans.ToArray()), Length = (UIntPtr)spans.Count };
        }

        internal IntPtr Time(DateTimeOffset? time) =>
            time.HasValue ? Pin(new[] { time.Value.ToUnixTimeMilliseconds() }) : IntPtr.Zero;

        public void Dispose()
        {
            foreach (var pin in pinned) pin.Free();
            pinned.Clear();
        }
    }

    // Keeps a handle from being freed, by Dispose or by the collector, while what it lent is copied.
    internal struct Loan : IDisposable
    {
        readonly Handle handle;

        internal Loan(Handle handle)
        {
            bool added = false;
            handle.DangerousAddRef(ref added);
            this.handle = handle;
        }

        public void Dispose() => handle.DangerousRelease();
    }
}
