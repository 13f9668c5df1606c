//! Tells the linker how the shared library is named, and that it stays mapped.

fn main() {
    let is_elf = |os: &str| ["linux", "android", "freebsd"].contains(&os);
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| is_elf(&os)) {
        // Rust's standard library gives the system destructors to run when a thread ends, and takes
        // a thread key that it never returns. Code that was unmapped would leak the one and crash in
        // the other, so `dlclose` leaves it where it is and the next `dlopen` finds it again.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libuaix_ffi.so");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
