//! The numbers of a figure, for other plotting tools.

use std::io;

use crate::api::Figure;

/// One row for each place of each curve. A value that does not exist is an empty cell.
pub fn table(figure: &Figure) -> io::Result<Vec<u8>> {
    let mut table = ::csv::Writer::from_writer(Vec::new());
    table.write_record(["curve", &figure.x_name, "exact", "estimate", "std_error"])?;
    for curve in &figure.curves {
        for sample in &curve.samples {
            let (mean, error) = sample.estimate.map(|estimate| (estimate.mean, estimate.std_error)).unzip();
            table.serialize((&curve.label, sample.x.to_string(), sample.exact, mean, error))?;
        }
    }
    table.into_inner().map_err(|error| error.into_error())
}
