//! Lets a viewer on another machine connect.
//!
//! Tracy can listen on loopback or on every interface, as it was compiled. It is compiled for
//! loopback, so that no setting or mistake can expose it, and this passes one chosen address on.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::thread;

use super::{TracyError, start_tracy};

/// Starts Tracy, and lets viewers reach it at `address` too. Returns the address that it got.
///
/// Tracy's protocol has no password, and lets a viewer read the process's memory.
pub fn share_tracy(address: SocketAddr) -> Result<SocketAddr, TracyError> {
    let port = start_tracy()?;
    let listen = || {
        let listener = TcpListener::bind(address)?;
        let bound = listener.local_addr()?;
        thread::Builder::new().name("Tracy relay".into()).spawn(move || serve(&listener, port))?;
        Ok(bound)
    };
    listen().map_err(|cause| TracyError::Listen(address, cause))
}

/// Serves one viewer at a time, as Tracy does.
fn serve(listener: &TcpListener, port: u16) {
    for viewer in listener.incoming() {
        match viewer {
            // A viewer whose connection fails sees that, and can try again.
            Ok(viewer) => _ = connect(&viewer, port),
            Err(why) if why.kind() == ErrorKind::ConnectionAborted => {}
            Err(_) => return,
        }
    }
}

fn connect(viewer: &TcpStream, port: u16) -> io::Result<()> {
    let client = &TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    let pass = |mut from: &TcpStream, mut to: &TcpStream| {
        let passed = to.set_nodelay(true).and_then(|()| io::copy(&mut from, &mut to));
        to.shutdown(Shutdown::Both).and(passed).map(drop)
    };
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || pass(viewer, client))?;
        pass(client, viewer)
    })
}
