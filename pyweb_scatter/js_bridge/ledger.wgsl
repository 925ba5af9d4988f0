// The ledger says which arrays have failed. It lives on the GPU, so that a chain of calls needs no
// read-back, and this kernel is the only code that passes a failure on.
//
// ledger.js keeps a journal of the calls: a row for each input, one if the call checks indices,
// and one for each output. This kernel takes it in after the calls have run, or just before a call
// changes an existing array.

struct Failure {
  // The call that gave it to this array, or 0 if there is no failure.
  call: u32,
  // The call in which it arose.
  origin: u32,
  // Python's number for the line of that call.
  site: u32,
  cause: Cause,
}

// What a kernel gave to `report_index`, in shaders/faults/report.
struct Cause { axis: u32, size: u32, is_signed: u32, low: u32, high: u32 }
struct Report { failed: u32, cause: Cause }

// What the GPU knows of an array: the calls that made it and last wrote it, and the first and the
// last of its failures. Those in between are left to `synchronize`.
struct Record { birth: u32, latest: u32, first: Failure, last: Failure }

struct Row {
  role: u32,
  call: u32,
  // These four are what the host knows of the array. See `Ticket` in ledger.js.
  handle: u32,
  birth: u32,
  latest: u32,
  forgiven: u32,
  // Whether it writes the handle's record, and no later row does.
  is_last_write: u32,
  // What its role needs beside an array: a site, an origin or a second handle.
  subject: u32,
}

// `heard` is how many entries of the log the host has read.
struct Journal { length: u32, @size(28) heard: u32, rows: array<Row, 127> }

// More would be slow on a software adapter.
const LANES = 16u;

const READS = 1u;
const CHECKS = 2u;
const MAKES = 3u;
const OVERWRITES = 4u;
const UPDATES = 5u;
// The array moves to the buffer of another handle.
const CONTINUES = 6u;
// The call could not be planned.
const FAILS = 7u;
// A failure has been raised, so arrays that it left unchanged are sound again.
const FORGIVES = 8u;

const LOG_LENGTH = 256u;
// In place of an axis: WebGPU did not run the call. The host knows why.
const NEVER_RAN = 0xffffffffu;

struct Ledger {
  // The log is a ring of the calls that found a bad index.
  logged: u32,
  log: array<Failure, LOG_LENGTH>,
  records: array<Record>,
}

@group(0) @binding(0) var<uniform> journal: Journal;
@group(0) @binding(1) var<storage, read_write> ledger: Ledger;
// Report k + 1 belongs to row k. Report 0 tells a call's remaining passes whether it has failed.
@group(0) @binding(2) var<storage, read_write> reports: array<Report>;

var<workgroup> troubled: atomic<u32>;

// Nearly always nothing has failed. Then the order hardly matters, and lanes share out the rows.
@compute @workgroup_size(LANES)
fn main(@builtin(local_invocation_index) lane: u32) {
  for (var k = lane; k < journal.length; k += LANES) {
    if (!is_sound(k)) { atomicStore(&troubled, 1u); }
  }
  workgroupBarrier();
  storageBarrier();
  if (atomicLoad(&troubled) != 0u) {
    if (lane == 0u) { follow_in_order(); }
    return;
  }
  for (var k = lane; k < journal.length; k += LANES) {
    let row = journal.rows[k];
    if (row.is_last_write != 0u) {
      let birth = select(row.birth, row.call, row.role == MAKES);
      ledger.records[row.handle] = Record(birth, row.call, Failure(), Failure());
    }
  }
  if (lane == 0u) { reports[0].failed = 0u; }
}

// Whether row k has no failure to deal with, given that no earlier row has.
fn is_sound(k: u32) -> bool {
  let row = journal.rows[k];
  if (row.role == CHECKS) { return reports[k + 1u].failed == 0u; }
  if (row.role > UPDATES) { return false; }
  let first_call = journal.rows[0].call;
  let was_written_here = row.latest - first_call < row.call - first_call;
  if (row.role == MAKES || was_written_here) { return true; }
  let record = ledger.records[row.handle];
  return record.birth == row.birth && record.latest == row.latest && pending(row).call == 0u;
}

fn follow_in_order() {
  var call = 0u;
  var failure = Failure();
  for (var k = 0u; k < journal.length; k++) {
    let row = journal.rows[k];
    if (row.call != call) {
      call = row.call;
      failure = Failure();
    }
    if (row.role == FORGIVES) {
      forgive(row.subject);
    } else if (row.role == CONTINUES) {
      catch_up(row);
      ledger.records[row.subject] = ledger.records[row.handle];
      ledger.records[row.subject].latest = call;
    } else if (row.role == CHECKS || row.role == FAILS) {
      // A failed input holds arbitrary values, so what was found in it is no further failure.
      if ((row.role == FAILS || reports[k + 1u].failed != 0u) && failure.call == 0u) {
        failure = Failure(call, call, row.subject, reports[k + 1u].cause);
        if (ledger.logged - journal.heard < LOG_LENGTH) {
          ledger.log[ledger.logged % LOG_LENGTH] = failure;
          ledger.logged++;
        }
      }
      reports[k + 1u].failed = 0u;
    } else if (row.role == MAKES) {
      ledger.records[row.handle] = Record(call, call, failure, Failure());
    } else {
      catch_up(row);
      let record = &ledger.records[row.handle];
      if (row.role == READS) {
        let found = pending(row);
        if (found.call != 0u && (failure.call == 0u || found.origin < failure.origin)) {
          failure = Failure(call, found.origin, found.site, found.cause);
        }
        continue;
      }
      (*record).latest = call;
      if (failure.call != 0u) {
        refuse(row, failure);
      } else if (row.role == OVERWRITES && (*record).first.call == row.birth) {
        (*record).first = Failure();
      }
    }
  }
  reports[0].failed = failure.call;
}

// When WebGPU rejects a batch, its journal goes with it. The record then lags behind the row.
fn catch_up(row: Row) {
  let record = &ledger.records[row.handle];
  if ((*record).birth != row.birth) {
    *record = Record(row.birth, row.birth, never_ran(row.birth), Failure());
  }
  if ((*record).latest != row.latest) {
    (*record).latest = row.latest;
    refuse(row, never_ran(row.latest));
  }
}

fn never_ran(call: u32) -> Failure {
  return Failure(call, call, 0u, Cause(NEVER_RAN, 0u, 0u, 0u, 0u));
}

fn forgive(origin: u32) {
  for (var handle = 0u; handle < arrayLength(&ledger.records); handle++) {
    let record = &ledger.records[handle];
    if ((*record).last.origin == origin) { (*record).last = Failure(); }
    if ((*record).first.origin == origin && (*record).first.call != (*record).birth) {
      (*record).first = Failure();
    }
  }
}

// Notes that a call left an array unchanged.
fn refuse(row: Row, failure: Failure) {
  let record = &ledger.records[row.handle];
  (*record).first = pending(row);
  (*record).last = failure;
  if ((*record).first.call == 0u) { (*record).first = failure; }
}

// The failure that reading the array would raise.
fn pending(row: Row) -> Failure {
  let record = &ledger.records[row.handle];
  if (is_pending((*record).first.call, row)) { return (*record).first; }
  if (is_pending((*record).last.call, row)) { return (*record).last; }
  return Failure();
}

// Ages are compared, because the numbers of calls wrap around.
fn is_pending(call: u32, row: Row) -> bool {
  return call != 0u && (call == row.birth || row.latest - call < row.latest - row.forgiven);
}
