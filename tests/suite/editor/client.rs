//! The editor's end of the protocol.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, WICK};

/// Only so that a fault ends the test.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub sandbox: Sandbox,
    child: Child,
    received: Receiver<Value>,
    requests: i32,
    /// Each open file by its name, with its version.
    open: HashMap<String, (i32, String)>,
    /// The last diagnostics of each address.
    published: HashMap<String, Value>,
}

impl Drop for Client {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Client {
    pub fn uninitialized(flags: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(WICK, &[&["lsp"], flags].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut out, (sender, received)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| message(&mut out)).try_for_each(|message| sender.send(message))
        });
        Self { sandbox, child, received, requests: 0, open: HashMap::new(), published: HashMap::new() }
    }

    pub fn with(flags: &[&str]) -> Self {
        let mut client = Self::uninitialized(flags);
        assert_eq!(client.request("initialize", json!({"capabilities": {}}))["result"]["serverInfo"]["name"], "wick");
        client.notify("initialized", json!({}));
        client
    }

    pub fn new() -> Self {
        Self::with(&["--no-mc"])
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn send(&mut self, body: impl AsRef<[u8]>) {
        self.write([format!("Content-Length: {}\r\n\r\n", body.as_ref().len()).as_bytes(), body.as_ref()].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub fn receive(&mut self) -> Value {
        let message = self.received.recv_timeout(PATIENCE).unwrap();
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(message["params"]["uri"].as_str().unwrap().into(), message["params"].clone());
        }
        message
    }

    /// The next response.
    pub fn response(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|message| message.get("id").is_some()).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}).to_string());
        let response = self.response();
        assert_eq!(response["id"], self.requests);
        response
    }

    pub fn status(mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }

    pub fn uri(&self, name: &str) -> String {
        let folder = self.sandbox.path("").canonicalize().unwrap();
        format!("file://{}/{}", folder.display(), name.replace(' ', "%20").replace('é', "%C3%A9"))
    }

    /// Opens or changes a buffer, and gives the codes that are first published for the new text.
    pub fn edit(&mut self, name: &str, text: &str) -> Vec<String> {
        let (uri, version) = (self.uri(name), self.open.get(name).map_or(1, |open| open.0 + 1));
        self.open.insert(name.into(), (version, text.into()));
        let document = json!({"uri": uri, "version": version, "languageId": "", "text": text});
        let method = if version == 1 { "textDocument/didOpen" } else { "textDocument/didChange" };
        self.notify(method, json!({"textDocument": document, "contentChanges": [{"text": text}]}));
        while self.published.get(&uri).is_none_or(|published| published["version"] != version) {
            self.receive();
        }
        self.codes(name)
    }

    /// The same, but the codes once all is judged.
    pub fn judge(&mut self, name: &str, text: &str) -> Vec<String> {
        self.edit(name, text);
        self.wait(name, |codes| !codes.contains(&"pending".into()))
    }

    pub fn close(&mut self, name: &str) {
        self.open.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    pub fn wait(&mut self, name: &str, is_done: impl Fn(&[String]) -> bool) -> Vec<String> {
        while !is_done(&self.codes(name)) {
            self.receive();
        }
        self.codes(name)
    }

    pub fn marks(&self, name: &str) -> Vec<Value> {
        self.published.get(&self.uri(name)).map_or(Vec::new(), |last| last["diagnostics"].as_array().unwrap().clone())
    }

    fn codes(&self, name: &str) -> Vec<String> {
        self.marks(name).iter().map(|mark| mark["code"].as_str().unwrap().into()).collect()
    }

    pub fn text(&self, name: &str) -> String {
        self.open.get(name).map_or_else(|| self.sandbox.read(name), |open| open.1.clone())
    }

    /// The text of a range.
    pub fn cut(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[byte(&text, &range["start"])..byte(&text, &range["end"])].into()
    }

    /// `place` is a piece of the text, with `§` at the cursor.
    pub fn ask(&mut self, method: &str, name: &str, place: &str) -> Value {
        let text = self.text(name);
        let before = &text[..text.find(&place.replace('§', "")).unwrap() + place.find('§').unwrap()];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": column});
        let params = json!({
            "textDocument": {"uri": self.uri(name)},
            "position": position,
            "range": {"start": position, "end": position},
            "context": {"diagnostics": [], "triggerKind": 1},
        });
        let response = self.request(&format!("textDocument/{method}"), params);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    pub fn hover(&mut self, name: &str, place: &str) -> String {
        let hover = self.ask("hover", name, place);
        hover["contents"]["value"].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The text of a file after an edit.
    pub fn edited(&self, name: &str, edit: &Value) -> String {
        let (mut text, range) = (self.text(name), &edit["range"]);
        text.replace_range(byte(&text, &range["start"])..byte(&text, &range["end"]), edit["newText"].as_str().unwrap());
        text
    }
}

fn byte(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    start + String::from_utf16(&text[start..].encode_utf16().take(column).collect::<Vec<_>>()).unwrap().len()
}

fn message(out: &mut impl std::io::BufRead) -> Option<Value> {
    let mut header = String::new();
    out.read_line(&mut header).and_then(|_| out.read_line(&mut header)).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().unwrap()];
    out.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
