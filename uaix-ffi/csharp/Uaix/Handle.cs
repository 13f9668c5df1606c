using System;
using System.Runtime.InteropServices;

namespace Uaix
{
    // Any of the library's handles, which are all freed alike.
    internal sealed class Handle : SafeHandle
    {
        // Only the marshaller calls this, so a code stripper must be told to keep it.
        [Preserve]
        public Handle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle() => Native.uaix_free(handle) == Status.Ok;
    }

    // Unity's linker honours any attribute of this name.
    internal sealed class PreserveAttribute : Attribute { }

    /// <summary>Something that the library holds until it is disposed of, or else collected.</summary>
    public abstract class Resource : IDisposable
    {
        internal readonly Handle Handle;

        internal Resource(Handle handle) { Handle = handle; }

        /// <summary>How many handles have not been freed, in the whole process.</summary>
        public static int LiveHandles => (int)Native.uaix_live_handles();

        /// <summary>Frees it. Any later use throws <see cref="ObjectDisposedException"/>.</summary>
        public void Dispose() => Handle.Dispose();
    }

    /// <summary>A call that failed.</summary>
    public sealed class UaixException : Exception
    {
        internal UaixException(Status status, string code, string message) : base(message)
        {
            Status = status;
            Code = code;
        }

        /// <summary>The kind of failure.</summary>
        public Status Status { get; }

        /// <summary>A stable name that is finer than the status, such as <c>hash_mismatch</c>.</summary>
        public string Code { get; }

        internal static void Check(Status status)
        {
            if (status == Status.Ok) return;
            throw new UaixException(status, Native.uaix_last_code().Text(), Native.uaix_last_message().Text());
        }

        internal static void CheckVersion()
        {
            if (Native.uaix_abi_version() >= Native.AbiVersion) return;
            throw new UaixException(Status.Unsupported, "unsupported", "the library is older than its wrapper");
        }
    }
}
