//! The engine's half of `playground/`: two functions that a worker calls, and one that they call back.
//!
//! The worker writes a request as JSON where `reserve` points, and calls `answer`. The answer comes through `reply`.

mod requests;

use std::cell::RefCell;

use serde_json::{Value, json};

use self::requests::Session;

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = RefCell::default();
    static SESSION: RefCell<Session> = RefCell::default();
}

#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    /// It only copies the bytes.
    safe fn reply(start: *const u8, length: usize);
}

fn send(answer: &Value) {
    let text = answer.to_string();
    reply(text.as_ptr(), text.len());
}

#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    REQUEST.set(vec![0; length]);
    REQUEST.with_borrow_mut(|request| request.as_mut_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn answer() {
    // A panic cannot be caught here. It tells its cause before the trap, and the page starts another worker.
    std::panic::set_hook(Box::new(|panic| {
        let cause = panic.payload_as_str().unwrap_or("no cause given");
        send(&json!({ "fault": format!("internal error, which is a bug in wickcheck: {cause}") }));
    }));
    let request = serde_json::from_slice(&REQUEST.take()).expect("the page sends only what is declared");
    send(&json!({ "answer": SESSION.with_borrow_mut(|session| session.answer(request)) }));
}
