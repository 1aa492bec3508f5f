//! `wickcheck._native`: the library's API for the Python package, which gives it its public shape.

mod evaluate;
mod tree;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::api::{self, Document, Given, Recording, Report};
use crate::numeric::{Array, Parts};
use crate::report::text::Text;
use crate::report::{json, mathml};

/// How often long work lets Python see Ctrl-C.
const POLL: Duration = Duration::from_millis(50);

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Options, Outcome, Setting, wick};
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Runs the command, and gives its exit status. As an exception a panic would give 1, which means a false claim.
#[pyfunction]
fn wick(py: Python, arguments: Vec<OsString>) -> u8 {
    const PANICKED: u8 = 101;
    py.detach(|| api::contained(|| crate::command::main(arguments)).unwrap_or(PANICKED))
}

#[pyclass(frozen)]
struct Options(api::Options);

#[pymethods]
impl Options {
    #[new]
    #[pyo3(signature = (*, monte_carlo=true, samples=None, seed=0, jobs=None, timeout=None, memory=None))]
    fn new(
        monte_carlo: bool,
        samples: Option<u64>,
        seed: u64,
        jobs: Option<NonZeroUsize>,
        timeout: Option<f64>,
        memory: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        if samples.is_some_and(|samples| samples < 2) || timeout.is_some_and(|time| time.is_nan() || time <= 0.0) {
            return Err(PyValueError::new_err("samples must be at least 2, and timeout positive"));
        }
        let usual = api::Options::default();
        let timeout = timeout.map_or(usual.timeout, |time| Duration::try_from_secs_f64(time).unwrap_or(Duration::MAX));
        let memory_mib = memory.map_or(usual.memory_mib, NonZeroUsize::get);
        Ok(Self(api::Options { cross_check: monte_carlo, samples, seed, jobs, timeout, memory_mib, ..usual }))
    }
}

impl Options {
    /// Works on another thread without the GIL, and stops if a signal handler raises.
    fn run<T: Send>(&self, py: Python, work: impl FnOnce(&api::Options) -> T + Send) -> PyResult<T> {
        let options = &api::Options { cancel: Arc::default(), ..self.0.clone() };
        py.detach(|| {
            std::thread::scope(|scope| {
                let (sender, result) = mpsc::channel();
                let worker = std::thread::Builder::new().stack_size(api::STACK_BYTES);
                worker.spawn_scoped(scope, move || sender.send(work(options)).is_ok())?;
                loop {
                    match result.recv_timeout(POLL) {
                        Ok(result) => return Ok(result),
                        Err(mpsc::RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                            .inspect_err(|_| options.cancel.store(true, Ordering::Relaxed))?,
                        Err(gone) => return Err(PyRuntimeError::new_err(gone.to_string())),
                    }
                }
            })
        })
    }
}

/// Never changed: a reading gives a new one, so that a failure or another thread cannot disturb the old.
#[pyclass(frozen, module = "wickcheck._native")]
#[derive(Clone)]
struct Setting {
    setting: api::Setting,
    /// How it came about, which is what a pickle holds.
    standard: bool,
    readings: Vec<Arc<Recording>>,
}

/// The setting afterwards, the JSON report, a handle for each result, and each error with its source marked.
type Answer = (Setting, String, Vec<Outcome>, Vec<String>);
/// A class, and the arguments that make the same object again.
type Reduced<'py> = (Bound<'py, PyType>, (bool, Vec<String>));

#[pymethods]
impl Setting {
    #[new]
    #[pyo3(signature = (standard, readings=Vec::new()))]
    fn new(py: Python, standard: bool, readings: Vec<String>) -> PyResult<Self> {
        let setting = if standard { api::Setting::standard() } else { api::Setting::new() };
        let start = Self { setting, standard, readings: Vec::new() };
        if readings.is_empty() {
            return Ok(start);
        }
        let repeated = |_: &_| readings.iter().try_fold(start, |setting, reading| setting.repeat(reading));
        Options(api::Options::default()).run(py, repeated)?.map_err(PyValueError::new_err)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        let readings = self.readings.iter().map(|reading| written(|out| json::write(out, &**reading)));
        Ok((py.get_type::<Self>(), (self.standard, readings.collect::<PyResult<_>>()?)))
    }

    fn names(&self) -> Vec<String> {
        self.setting.names()
    }

    fn text(&self, py: Python, text: String, options: &Options) -> PyResult<Answer> {
        self.judge(py, options, |setting| {
            let (document, recording) = Recording::of_text(setting, "<text>", text);
            (document, Some(recording))
        })
    }

    fn file(&self, py: Python, path: PathBuf, options: &Options) -> PyResult<Answer> {
        self.judge(py, options, |setting| Recording::of_file(setting, &path))
    }

    fn expression(&self, py: Python, text: &str, options: &Options) -> PyResult<Answer> {
        self.judge(py, options, |setting| match setting.expression(text) {
            Ok(statement) => (Document { statements: vec![statement], ..Document::default() }, None),
            Err(error) => (Document { errors: vec![error], ..Document::default() }, None),
        })
    }

    /// The real part of an expression's value at each point, with any imaginary part, or nothing where it does not exist.
    /// The points share the `arrays`, and must settle each of the `needed` names.
    fn evaluate(
        &self,
        py: Python,
        expression: &str,
        needed: Vec<String>,
        arrays: Vec<(String, Number)>,
        points: Vec<Vec<(String, Number)>>,
        options: &Options,
    ) -> PyResult<Vec<Option<Evaluated>>> {
        let given = |(name, entries)| match entries {
            Number::Scalar(number) => (name, Given::Scalar(number)),
            Number::Vector(entries) => (name, Given::Vector(entries)),
            Number::Matrix(rows) => (name, Given::Matrix(rows)),
            Number::Complex(rows) => (name, Given::Complex(rows)),
        };
        let arrays: Vec<_> = arrays.into_iter().map(given).collect();
        let points: Vec<_> = points.into_iter().map(|point| point.into_iter().map(given).collect()).collect();
        let values = options.run(py, |options| {
            let statement = self.setting.expression(expression).map_err(|error| error.to_string())?;
            evaluate::values_at(statement.inner(), &needed, &arrays, &points, options)
        })?;
        let rows = |array: Array| array.entries.chunks(array.cols).map(<[f64]>::to_vec).collect();
        let parts = |Parts { re, im }| (rows(re), im.map(rows));
        Ok(values.map_err(PyValueError::new_err)?.into_iter().map(|value| value.map(parts)).collect())
    }
}

impl Setting {
    fn repeat(mut self, reading: &str) -> Result<Self, String> {
        let recording: Recording = serde_json::from_str(reading).map_err(|error| error.to_string())?;
        if let Some(error) = recording.repeat(&mut self.setting).errors.first() {
            return Err(error.to_string());
        }
        self.readings.push(Arc::new(recording));
        Ok(self)
    }

    fn judge(
        &self,
        py: Python,
        options: &Options,
        read: impl FnOnce(&mut api::Setting) -> (Document, Option<Recording>) + Send,
    ) -> PyResult<Answer> {
        options.run(py, |options| {
            let mut after = self.clone();
            let (Document { statements, errors, unchecked_displays, manuscripts, .. }, recording) =
                read(&mut after.setting);
            after.readings.extend(recording.map(Arc::new));
            let report = Report {
                outcomes: api::judge_all(&statements, options).collect(),
                errors,
                unchecked_displays,
                manuscripts,
            };
            let object = written(|out| json::report(out, &report, true))?;
            let errors = report.errors.iter().map(ToString::to_string).collect();
            Ok((after, object, report.outcomes.into_iter().map(Outcome).collect(), errors))
        })?
    }
}

#[pyclass(frozen)]
struct Outcome(api::Outcome);

#[derive(FromPyObject)]
enum Number {
    Scalar(f64),
    Vector(Vec<f64>),
    Matrix(Rows),
    Complex(Vec<Vec<(f64, f64)>>),
}

type Rows = Vec<Vec<f64>>;
/// The real part, and the imaginary part if there is one.
type Evaluated = (Rows, Option<Rows>);

#[pymethods]
impl Outcome {
    fn text(&self) -> PyResult<String> {
        written(|out| Text::default().answer(out, &self.0))
    }

    /// The text without the closed form, and the closed form as MathML if it can be typeset.
    fn typeset(&self) -> PyResult<Option<(String, String)>> {
        let Some(mathml) = self.0.judgement.value.as_ref().and_then(mathml::typeset) else { return Ok(None) };
        Ok(Some((written(|out| Text::default().described(out, &self.0))?, mathml)))
    }

    fn signature(&self) -> String {
        tree::signature(self.0.statement().inner()).to_string()
    }

    fn tree(&self) -> Option<String> {
        self.0.plain_value().map(|value| tree::node(value).to_string())
    }

    fn needed_names(&self) -> BTreeSet<String> {
        evaluate::needed_names(&self.0)
    }
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> PyResult<String> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    Ok(String::from_utf8(bytes)?)
}
