//! Room for deep recursion.

#[cfg(not(target_family = "wasm"))]
pub use stacker::maybe_grow;

/// The stacks that stacker adds in WebAssembly have no guard, so an overflow would spoil the heap in silence. The
/// linker puts the one stack at the bottom of the memory, where an overflow traps.
#[cfg(target_family = "wasm")]
pub fn maybe_grow<T>(_red_zone: usize, _more: usize, work: impl FnOnce() -> T) -> T {
    work()
}
