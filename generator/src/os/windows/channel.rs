//! A two-way stream of bytes between sbst and a child.
//!
//! A read or a write of a pipe cannot have a timeout here, so a thread makes each.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle};
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle};

use super::handles::{checked, owned};
use super::process::exit_now;

const CHUNK: usize = 1 << 16;
/// So many chunks may wait to be read, and then their writer has to.
const BACKLOG: usize = 16;

pub struct Channel {
    arriving: Receiver<Vec<u8>>,
    arrived: Cursor<Vec<u8>>,
    leaving: Sender<Vec<u8>>,
    written: Receiver<io::Result<usize>>,
    read_timeout: Duration,
    write_timeout: Duration,
    /// The file that a worker inherits, which has to be open as that starts.
    memory: Option<File>,
}

impl Channel {
    /// Also returns what ends once the other side has closed its end.
    fn new(
        mut input: impl Read + Send + 'static,
        mut output: impl Write + Send + 'static,
    ) -> (Self, HangUp) {
        let (arrive, arriving) = sync_channel(BACKLOG);
        let (leaving, leave) = channel::<Vec<u8>>();
        let (confirm, written) = channel();
        let reader = std::thread::spawn(move || {
            let mut chunk = vec![0; CHUNK];
            while let Ok(len @ 1..) = input.read(&mut chunk)
                && arrive.send(chunk[..len].to_vec()).is_ok()
            {}
        });
        std::thread::spawn(move || {
            leave.iter().try_for_each(|it| confirm.send(output.write_all(&it).map(|()| it.len())))
        });
        let (read_timeout, write_timeout) = (Duration::MAX, Duration::MAX);
        let arrived = Cursor::default();
        let channel =
            Self { arriving, arrived, leaving, written, read_timeout, write_timeout, memory: None };
        (channel, HangUp(reader))
    }
}

pub fn set_read_timeout(channel: &mut Channel, time: Duration) {
    channel.read_timeout = time;
}

pub fn set_write_timeout(channel: &mut Channel, time: Duration) {
    channel.write_timeout = time;
}

impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.arrived.position() == self.arrived.get_ref().len() as u64 {
            self.arrived = Cursor::new(match self.arriving.recv_timeout(self.read_timeout) {
                Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::TimedOut.into()),
                chunk => chunk.unwrap_or_default(),
            });
        }
        self.arrived.read(buffer)
    }
}

impl Write for Channel {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.leaving.send(bytes.into()).map_err(|_| io::ErrorKind::BrokenPipe)?;
        self.written.recv_timeout(self.write_timeout).map_err(|_| io::ErrorKind::TimedOut)?
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A channel to a child's standard input and output. The child's end shows only once `command` is dropped.
pub fn connect(command: &mut Command) -> io::Result<Channel> {
    let ((their_input, output), (input, their_output)) = (io::pipe()?, io::pipe()?);
    command.stdin(their_input).stdout(their_output);
    Ok(Channel::new(input, output).0)
}

/// As [`connect`], for a child that calls [`take_standard_streams`], which also gives it the `memory`.
pub fn connect_worker(command: &mut Command, memory: File) -> io::Result<Channel> {
    let (mut channel, handle) = (connect(command)?, memory.as_raw_handle());
    // SAFETY: the handle is open. A child that inherits it knows it by the same number.
    checked(unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) })?;
    channel.write_all(&handle.addr().to_ne_bytes())?;
    channel.memory = Some(memory);
    Ok(channel)
}

/// Standard input with no buffer, so that what is not read stays for another program.
pub fn standard_input() -> io::Result<File> {
    Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
}

/// Takes over the channel on the standard streams, and puts the null device in their place, so that the
/// user's code cannot touch it.
pub fn take_standard_streams() -> io::Result<(Channel, File, HangUp)> {
    let output = File::from(io::stdout().as_handle().try_clone_to_owned()?);
    let (mut channel, hang_up) = Channel::new(standard_input()?, output);
    let mut number = [0; size_of::<usize>()];
    channel.read_exact(&mut number)?;
    let null = File::options().read(true).write(true).open("NUL")?.into_raw_handle();
    // SAFETY: the null device stays open, and the supervisor has named a handle that nothing here owns.
    let memory = unsafe {
        checked(SetStdHandle(STD_INPUT_HANDLE, null))?;
        checked(SetStdHandle(STD_OUTPUT_HANDLE, null))?;
        silence_c_streams();
        owned(std::ptr::without_provenance_mut(usize::from_ne_bytes(number)))?
    };
    Ok((channel, memory.into(), hang_up))
}

/// The C library has taken its own copies of the standard handles, which `printf` writes to.
///
/// # Safety
///
/// Nothing may still use the handles that this process started with, as they are closed.
unsafe fn silence_c_streams() {
    // SAFETY: the name ends in a zero, and the caller gives up the old descriptors.
    unsafe {
        let null = libc::open(c"NUL".as_ptr(), libc::O_RDWR);
        libc::dup2(null, 0);
        libc::dup2(null, 1);
    }
}

pub struct HangUp(std::thread::JoinHandle<()>);

impl HangUp {
    /// Ends this process, whatever its other threads are doing, once the channel's other end is closed.
    pub fn exit(self) -> ! {
        let _ = self.0.join();
        exit_now(0)
    }
}
