//! Handles. One looks like a pointer to C, but is a number in a table, so a stale one finds nothing.

use std::any::Any;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::failure::{Failure, Result, call};
use crate::status::Status;

/// What a handle can stand for.
pub(crate) trait Object: Any + Send + Sync {
    /// Its type in C.
    fn name() -> &'static str
    where
        Self: Sized;

    /// Ends what must be over when `uaix_free` returns, even if another thread is still in a call.
    fn close(&self) {}
}

struct Table {
    objects: BTreeMap<usize, Arc<dyn Object>>,
    last: usize,
}

/// Every call goes through this lock, so it is held for a look-up and no longer: never while an
/// object is made, used or dropped.
static TABLE: Mutex<Table> = Mutex::new(Table {
    objects: BTreeMap::new(),
    last: 0,
});

fn table() -> MutexGuard<'static, Table> {
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Table {
    /// A number comes round again only where pointers have 32 bits, after four billion others.
    fn insert(&mut self, object: Arc<dyn Object>) -> usize {
        loop {
            self.last = self.last.wrapping_add(1);
            if self.last != 0 && !self.objects.contains_key(&self.last) {
                self.objects.insert(self.last, object);
                return self.last;
            }
        }
    }
}

fn unknown(number: usize, name: &str) -> Failure {
    Failure::handle(match number {
        0 => format!("the {name} is null"),
        _ => format!("the {name} has been freed, or was never made by this library"),
    })
}

pub(crate) fn get<T: Object>(handle: *const T) -> Result<Arc<T>> {
    let object = table().objects.get(&handle.addr()).cloned();
    let object: Arc<dyn Any + Send + Sync> =
        object.ok_or_else(|| unknown(handle.addr(), T::name()))?;
    let mistyped = |_| Failure::handle(format_args!("the handle is not a {}", T::name()));
    object.downcast().map_err(mistyped)
}

/// Gives C a handle to what `make` makes, or null if that fails.
pub(crate) fn give<T: Object>(
    to: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<T>,
) -> Result<()> {
    let nowhere = || Failure::null(T::name().trim_start_matches("uaix_"));
    let to = to.ok_or_else(nowhere)?.write(std::ptr::null_mut());
    let object = Arc::new(make()?);
    *to = std::ptr::without_provenance_mut(table().insert(object));
    Ok(())
}

/// Gives C a plain value.
pub(crate) fn set<T>(to: Option<&mut MaybeUninit<T>>, name: &str, value: T) -> Result<()> {
    to.ok_or_else(|| Failure::null(name))?.write(value);
    Ok(())
}

/// Frees a handle of any type, with all the text and bytes that it gave out. Nothing else is ever
/// freed by the caller. Handles can be freed in any order.
///
/// Freeing an open world blocks like `uaix_world_close`, and nobody hears of a call that failed.
#[unsafe(no_mangle)]
extern "C" fn uaix_free(handle: *const c_void) -> Status {
    call(|| {
        let object = table().objects.remove(&handle.addr());
        let object = object.ok_or_else(|| unknown(handle.addr(), "handle"))?;
        object.close();
        Ok(())
    })
}

/// How many handles have not been freed, in the whole process. It is for finding leaks.
#[unsafe(no_mangle)]
extern "C" fn uaix_live_handles() -> usize {
    table().objects.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Object for () {
        fn name() -> &'static str {
            "unit"
        }
    }

    #[test]
    fn numbers_that_wrap_round_skip_null_and_what_is_in_use() {
        let (objects, last) = (BTreeMap::new(), 0);
        let mut table = Table { objects, last };
        assert_eq!(table.insert(Arc::new(())), 1);
        table.last = usize::MAX;
        assert_eq!(table.insert(Arc::new(())), 2);
    }
}
