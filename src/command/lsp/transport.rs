//! Messages on a stream of bytes.
//!
//! lsp-server's own reader ends at the first malformed message, and allocates whatever length a header claims.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message, RequestId};
use serde_json::{Value, json};

const LARGEST_MESSAGE_MIB: u64 = 256;
const LENGTH: &str = "content-length:";

/// What is no message, with the `id` that it has, or null.
pub struct Malformed {
    id: Value,
    code: ErrorCode,
    cause: String,
}

impl Malformed {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let error = json!({"code": self.code as i32, "message": self.cause});
        let body = json!({"jsonrpc": "2.0", "id": self.id, "error": error}).to_string();
        write!(out, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        out.flush()
    }
}

/// The next message, or nothing at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Result<Message, Malformed>> {
    let unparsed = |cause: String| Malformed { id: Value::Null, code: ErrorCode::ParseError, cause };
    let Some(length) = header(input)?.filter(|length| *length <= LARGEST_MESSAGE_MIB << 20) else {
        return Some(Err(unparsed(format!("expected a Content-Length of at most {LARGEST_MESSAGE_MIB} MiB"))));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(serde_json::from_slice(&body).map_err(|cause| unparsed(cause.to_string())).and_then(message))
}

/// The length that the next header gives, if it gives one. What is left of a broken message may stand before it.
fn header(input: &mut impl BufRead) -> Option<Option<u64>> {
    let (mut length, mut has_begun) = (None, false);
    loop {
        let mut line = Vec::new();
        input.take(LARGEST_MESSAGE_MIB << 20).read_until(b'\n', &mut line).ok().filter(|count| *count > 0)?;
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        match line.rsplit_once(LENGTH) {
            Some((_, number)) => length = number.trim().parse().ok(),
            None if line.is_empty() && has_begun => return Some(length),
            None => {}
        }
        has_begun |= !line.is_empty();
    }
}

fn message(value: Value) -> Result<Message, Malformed> {
    let id = value.get("id").filter(|id| id.is_number() || id.is_string()).cloned().unwrap_or_default();
    // With an `id` that cannot be read, a request would pass for a notification and get no answer.
    let has_usable_id = value.get("id").is_none_or(|id| serde_json::from_value::<RequestId>(id.clone()).is_ok());
    serde_json::from_value(value).ok().filter(|_| has_usable_id).ok_or_else(|| Malformed {
        id,
        code: ErrorCode::InvalidRequest,
        cause: "expected an object with a `method`, and a string or a 32-bit integer as any `id`".into(),
    })
}
