//! `wick lsp`
//!
//! One thread has all the state, and hears of messages and judgements as events. Before it answers or publishes, it
//! reads again whatever has changed, so nothing that it says is about an old text.

mod diagnostics;
mod files;
mod fixes;
mod hover;
mod job;
mod judge;
mod names;
mod reading;
mod text;
mod transport;
mod workspace;

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use clap::Args;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use serde_json::{Value, from_value, json};

use self::diagnostics::Published;
use self::files::{Buffer, path_of};
use self::fixes::Fixes;
use self::hover::Hover;
use self::job::Job;
use self::judge::Judge;
use self::text::Text;
use self::transport::Malformed;
use self::workspace::Workspace;
use super::cli::JudgeFlags;
use super::console::Console;
use crate::api::{Options, Status, Tasks, contained};
use crate::verdict::Judgement;

/// What changes within this time is published together.
const PAUSE: Duration = Duration::from_millis(30);
/// How often the files that are included but not open are looked at.
const POLL: Duration = Duration::from_millis(500);

#[derive(Args)]
#[command(after_help = "An editor starts this command, and talks to it on standard input and output.")]
pub struct Arguments {
    /// Has no effect; some editors pass it
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    judge: JudgeFlags,
}

enum Event {
    Received(Result<Message, Malformed>),
    Judged(u64, Box<Judgement>),
    Answered(u64, Result<Value, Refusal>),
    Closed,
}

type Refusal = (ErrorCode, String);

enum Answer {
    Now(Value),
    Later(Box<dyn FnOnce(&Options) -> Value + Send>),
}

/// A request whose answer is being worked out.
struct Pending {
    id: RequestId,
    method: String,
    job: Job,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server<W> {
    out: W,
    verbose: bool,
    phase: Phase,
    workspace: Workspace,
    judge: Judge,
    published: Published,
    /// When the diagnostics are due, if they may have changed.
    due: Option<Instant>,
    pending: Vec<Pending>,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    let (sender, events) = mpsc::channel();
    let mut server = Server {
        judge: Judge::new(arguments.judge.options(console), sender.clone()),
        out: &mut console.out,
        verbose: arguments.judge.verbose,
        phase: Phase::Starting,
        workspace: Workspace::default(),
        published: Published::default(),
        due: None,
        pending: Vec::new(),
    };
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        let received = std::iter::from_fn(|| transport::read(&mut input)).map(Event::Received);
        received.chain([Event::Closed]).try_for_each(|event| sender.send(event)).ok();
    })?;
    server.serve(&events)?;
    // The protocol asks for 1 if no `shutdown` came first.
    Ok(if server.phase == Phase::ShutDown { Status::Holds } else { Status::Fails })
}

impl<W: Write> Server<W> {
    fn serve(&mut self, events: &Receiver<Event>) -> io::Result<()> {
        loop {
            let wait = self.due.map_or(POLL, |due| due.saturating_duration_since(Instant::now()));
            // All that has come in is taken first, so that a burst of edits is read once.
            for event in events.recv_timeout(wait).into_iter().chain(events.try_iter().take(1 << 10)) {
                match event {
                    Event::Closed => return Ok(()),
                    Event::Received(Ok(Message::Notification(note))) if note.method == notification::Exit::METHOD => {
                        return Ok(());
                    }
                    Event::Received(Ok(Message::Notification(note))) => self.notification(note)?,
                    Event::Received(Ok(Message::Request(request))) => self.request(request)?,
                    Event::Received(Ok(Message::Response(_))) => {}
                    Event::Received(Err(malformed)) => malformed.write(&mut self.out)?,
                    Event::Judged(job, judgement) => {
                        self.judge.finish(job, *judgement);
                        self.publish_soon();
                    }
                    Event::Answered(job, answer) => self.settle(|pending| pending.job.number == job, answer)?,
                }
            }
            if self.phase == Phase::Serving && self.due.is_none_or(|due| due <= Instant::now()) {
                self.publish()?;
            }
        }
    }

    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.out)
    }

    fn publish_soon(&mut self) {
        self.due.get_or_insert_with(|| Instant::now() + PAUSE);
    }

    fn refresh(&mut self) {
        if self.workspace.refresh() {
            self.judge.want(self.workspace.readings().flat_map(|reading| &reading.statements).flat_map(Tasks::iter));
            self.publish_soon();
        }
    }

    fn publish(&mut self) -> io::Result<()> {
        self.refresh();
        if self.due.take().is_some() {
            for marks in self.published.changes(&self.workspace, &self.judge, self.verbose) {
                self.send(Notification::new(notification::PublishDiagnostics::METHOD.into(), marks))?;
            }
        }
        Ok(())
    }

    fn respond(&mut self, id: RequestId, answer: Result<Value, Refusal>) -> io::Result<()> {
        self.send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, cause)) => Response::new_err(id, code as i32, cause),
        })
    }

    /// Answers some of the pending requests, and stops the work on them.
    fn settle(&mut self, is_meant: impl Fn(&Pending) -> bool, answer: Result<Value, Refusal>) -> io::Result<()> {
        let meant: Vec<_> = self.pending.extract_if(.., |pending| is_meant(pending)).collect();
        meant.into_iter().try_for_each(|pending| self.respond(pending.id, answer.clone()))
    }

    /// A notification has no answer, so what is wrong with one goes to the editor's log.
    fn notification(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        if self.phase != Phase::Serving {
            return Ok(());
        }
        if method == notification::Cancel::METHOD {
            return self.settle(|pending| json!(pending.id) == params["id"], Err(cancelled()));
        }
        match self.edit(&method, params) {
            Ok(false) => Ok(()),
            Ok(true) => {
                self.publish_soon();
                self.settle(|_| true, Err((ErrorCode::ContentModified, "the text has changed".into())))
            }
            Err(cause) => {
                let log = LogMessageParams { typ: MessageType::ERROR, message: format!("{method}: {cause}") };
                self.send(Notification::new(notification::LogMessage::METHOD.into(), log))
            }
        }
    }

    /// Tells whether it was an edit.
    fn edit(&mut self, method: &str, params: Value) -> serde_json::Result<bool> {
        let buffers = &mut self.workspace.buffers.0;
        match method {
            notification::DidOpenTextDocument::METHOD => {
                let buffer = Buffer::new(from_value::<DidOpenTextDocumentParams>(params)?.text_document);
                buffers.insert(path_of(&buffer.uri), buffer);
            }
            notification::DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
                let Some(buffer) = buffers.get_mut(&path_of(&text_document.uri)) else { return Ok(false) };
                buffer.version = text_document.version;
                for change in content_changes {
                    buffer.text = Arc::new(match change.range {
                        Some(range) => buffer.text.with_replaced(range, &change.text),
                        None => Text::new(change.text),
                    });
                }
            }
            notification::DidCloseTextDocument::METHOD => {
                buffers.remove(&path_of(&from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn request(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        // The cursor has moved on, or the server is about to end.
        let is_last = method == request::Shutdown::METHOD;
        self.settle(|pending| is_last || pending.method == method, Err(cancelled()))?;
        let fault = |cause| (ErrorCode::InternalError, cause);
        match contained(|| self.answer(&method, params)).map_err(fault).flatten() {
            Ok(Answer::Now(result)) => self.respond(id, Ok(result)),
            Ok(Answer::Later(work)) => {
                let work =
                    move |job, options: &Options| Event::Answered(job, contained(|| work(options)).map_err(fault));
                match Job::start(&self.judge.options, &self.judge.events, work) {
                    Ok(job) => self.pending.push(Pending { id, method, job }),
                    Err(cause) => self.respond(id, Err(fault(cause.to_string())))?,
                }
                Ok(())
            }
            Err(refusal) => self.respond(id, Err(refusal)),
        }
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Answer, Refusal> {
        let invalid = |cause: serde_json::Error| (ErrorCode::InvalidParams, cause.to_string());
        let place = |params| from_value::<TextDocumentPositionParams>(params).map_err(invalid);
        self.refresh();
        Ok(Answer::Now(match (self.phase, method) {
            (Phase::Starting, request::Initialize::METHOD) => {
                self.phase = Phase::Serving;
                json!(introduction())
            }
            (Phase::Starting, _) => return Err((ErrorCode::ServerNotInitialized, "expected `initialize`".into())),
            (Phase::ShutDown, _) => return Err((ErrorCode::InvalidRequest, "expected `exit`".into())),
            (_, request::Initialize::METHOD) => return Err((ErrorCode::InvalidRequest, "initialized already".into())),
            (_, request::Shutdown::METHOD) => {
                (self.phase, self.workspace, self.due) = (Phase::ShutDown, Workspace::default(), None);
                self.judge.want(std::iter::empty());
                Value::Null
            }
            (_, request::HoverRequest::METHOD) => match Hover::at(&place(params)?, &self.workspace, &self.judge) {
                Some(hover) => return Ok(Answer::Later(Box::new(|options| json!(hover.finish(options))))),
                None => Value::Null,
            },
            (_, request::CodeActionRequest::METHOD) => {
                match Fixes::at(&from_value(params).map_err(invalid)?, &self.workspace, &self.judge, self.verbose) {
                    Some(fixes) => return Ok(Answer::Later(Box::new(|options| json!(fixes.actions(options))))),
                    None => json!([]),
                }
            }
            (_, request::GotoDefinition::METHOD) => json!(names::definition(&place(params)?, &self.workspace)),
            (_, request::Completion::METHOD) => json!(names::completion(&place(params)?, &self.workspace)),
            _ => return Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
        }))
    }
}

fn cancelled() -> Refusal {
    (ErrorCode::RequestCanceled, "it was cancelled".into())
}

/// The server asks for the whole text in each change, so a lost change cannot leave it with a text that the user never
/// had.
fn introduction() -> InitializeResult {
    let capabilities = ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(TextDocumentSyncKind::FULL.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions::default()),
        code_action_provider: Some(true.into()),
        ..ServerCapabilities::default()
    };
    let server_info = Some(ServerInfo { name: "wick".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
    InitializeResult { capabilities, server_info }
}
