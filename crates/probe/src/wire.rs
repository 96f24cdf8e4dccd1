//! HTTP/1.1 as bytes. hyper does this elsewhere, but for each chunk it walks through buffers, channels and
//! wakers of that connection's own, and with hundreds of streams those are never in the CPU's cache.

use http::{HeaderMap, HeaderName, HeaderValue, Request};

const MAX_HEAD_BYTES: usize = 256 << 10;
const MAX_HEADERS: usize = 200;

pub fn encode(request: &Request<String>) -> Vec<u8> {
    let mut bytes = format!("{} {} HTTP/1.1\r\n", request.method(), request.uri()).into_bytes();
    for (name, value) in request.headers() {
        bytes.extend([name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"].concat());
    }
    let length = Some(request.body().len()).filter(|&length| length > 0);
    bytes.extend(
        length
            .map(|length| format!("content-length: {length}\r\n"))
            .unwrap_or_default()
            .bytes(),
    );
    [&bytes, &b"\r\n"[..], request.body().as_bytes()].concat()
}

/// Reads one response, cut anywhere.
#[derive(Default)]
pub struct Reader {
    state: State,
    /// The head, or the line, that has not ended yet.
    open: Vec<u8>,
    /// The status and the headers, until they are taken.
    pub head: Option<Box<(u16, HeaderMap)>>,
    will_close: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Head,
    ChunkSize,
    /// So many bytes are still to come.
    Chunk(u64),
    ChunkEnd,
    Trailer,
    Sized(u64),
    UntilClose,
    Done,
}

impl Reader {
    /// Adds the body's part of these bytes to `body`. No bytes mean that the connection has closed.
    pub fn push(&mut self, mut bytes: &[u8], body: &mut Vec<u8>) -> Result<(), &'static str> {
        if bytes.is_empty() {
            let is_whole = std::mem::replace(&mut self.state, State::Done) == State::UntilClose;
            return is_whole
                .then_some(())
                .ok_or("the connection closed before the answer's end");
        }
        while !bytes.is_empty() {
            let mut take = |most: u64| {
                let taken;
                (taken, bytes) = bytes.split_at(most.min(bytes.len() as u64) as usize);
                body.extend(taken);
                Some(most - taken.len() as u64).filter(|&left| left > 0)
            };
            self.state = match self.state {
                State::Chunk(left) => take(left).map_or(State::ChunkEnd, State::Chunk),
                State::Sized(left) => take(left).map_or(State::Done, State::Sized),
                State::UntilClose => take(u64::MAX).map_or(State::Done, |_| State::UntilClose),
                State::Done => {
                    self.will_close = true;
                    break;
                }
                _ => {
                    let line;
                    (line, bytes) = bytes.split_at(
                        bytes
                            .iter()
                            .position(|&it| it == b'\n')
                            .map_or(bytes.len(), |at| at + 1),
                    );
                    self.line(line)?
                }
            };
        }
        Ok(())
    }

    pub fn is_done(&self) -> bool {
        self.state == State::Done
    }

    pub fn leaves_it_open(&self) -> bool {
        self.is_done() && !self.will_close
    }

    /// Takes a line, or a piece of one.
    fn line(&mut self, piece: &[u8]) -> Result<State, &'static str> {
        let is_whole = |bytes: &[u8]| match self.state {
            State::Head => bytes.ends_with(b"\n\r\n") || bytes.ends_with(b"\n\n"),
            _ => bytes.ends_with(b"\n"),
        };
        let joined;
        let line = if self.open.is_empty() && is_whole(piece) {
            piece
        } else {
            self.open.extend(piece);
            if !is_whole(&self.open) {
                return (self.open.len() < MAX_HEAD_BYTES)
                    .then_some(self.state)
                    .ok_or("a header has no end");
            }
            joined = std::mem::take(&mut self.open);
            &joined
        };
        match (self.state, line.trim_ascii()) {
            (State::Head, _) => self
                .read_head(line)
                .ok_or("the answer is not HTTP/1.1; is it an https URL?"),
            (State::ChunkSize, line) => {
                let digits = line
                    .split(|&it| it == b';')
                    .next()
                    .and_then(|it| str::from_utf8(it.trim_ascii()).ok());
                let size = digits
                    .and_then(|digits| u64::from_str_radix(digits, 16).ok())
                    .ok_or("a chunk has no size")?;
                Ok(if size == 0 {
                    State::Trailer
                } else {
                    State::Chunk(size)
                })
            }
            (State::ChunkEnd, []) => Ok(State::ChunkSize),
            (State::ChunkEnd, _) => Err("a chunk is longer than its size"),
            (_, []) => Ok(State::Done),
            _ => Ok(State::Trailer),
        }
    }

    fn read_head(&mut self, bytes: &[u8]) -> Option<State> {
        let mut room = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Response::new(&mut room);
        let status = head
            .parse(bytes)
            .ok()
            .filter(httparse::Status::is_complete)
            .and(head.code)?;
        let header = |it: &httparse::Header| {
            HeaderName::try_from(it.name)
                .ok()
                .zip(HeaderValue::try_from(it.value).ok())
        };
        let headers: HeaderMap = head.headers.iter().filter_map(header).collect();
        let text = |name: &str| Some(headers.get(name)?.to_str().ok()?.to_ascii_lowercase());
        let state = match (status, text("transfer-encoding"), text("content-length")) {
            (..200, ..) => return Some(State::Head),
            (204 | 304, ..) => State::Done,
            (_, Some(coding), _) if coding.ends_with("chunked") => State::ChunkSize,
            (_, None, Some(length)) => Some(length.parse().ok()?)
                .filter(|&it| it > 0)
                .map_or(State::Done, State::Sized),
            _ => State::UntilClose,
        };
        let says_so = text("connection").is_some_and(|it| it.contains("close"));
        self.will_close = says_so || head.version != Some(1) || state == State::UntilClose;
        self.head = Some(Box::new((status, headers)));
        Some(state)
    }
}

#[cfg(test)]
mod tests {
    use super::Reader;

    /// The status, the body, and whether the connection can be used again.
    fn read(bytes: &str, at_once: usize) -> Result<(u16, String, bool), &'static str> {
        let (mut reader, mut body) = (Reader::default(), Vec::new());
        bytes
            .as_bytes()
            .chunks(at_once)
            .try_for_each(|part| reader.push(part, &mut body))?;
        if !reader.is_done() {
            reader.push(b"", &mut body)?;
        }
        Ok((
            reader.head.take().unwrap().0,
            String::from_utf8(body).unwrap(),
            reader.leaves_it_open(),
        ))
    }

    #[test]
    fn every_kind_of_body_is_read_wherever_it_is_cut() {
        let chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\n\r\n";
        for (bytes, expected) in [
            (
                format!("{chunked}2\r\na\n\r\nA;x=y\r\n0123456789\r\n0\r\nT: 1\r\n\r\n"),
                Ok((200, "a\n0123456789", true)),
            ),
            (
                "HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 429 No\r\ncontent-length: 2\r\n\r\nab".into(),
                Ok((429, "ab", true)),
            ),
            (
                "HTTP/1.1 200 OK\ncontent-length: 0\nconnection: close\n\n".into(),
                Ok((200, "", false)),
            ),
            (
                "HTTP/1.1 200 OK\r\ncontent-length: 1\r\n\r\nab".into(),
                Ok((200, "a", false)),
            ),
            (
                "HTTP/1.0 200 OK\r\n\r\nab\r\n".into(),
                Ok((200, "ab\r\n", false)),
            ),
            (format!("{chunked}5\r\nab"), Err("closed before")),
            (format!("{chunked}1\r\nab\r\n"), Err("longer than")),
            (format!("{chunked}x\r\n"), Err("no size")),
            ("SSH-2.0\r\n\r\n".into(), Err("not HTTP")),
        ] {
            for at_once in 1..=bytes.len() {
                match (read(&bytes, at_once), expected) {
                    (Ok((status, body, is_open)), Ok(expected)) => {
                        assert_eq!((status, &*body, is_open), expected)
                    }
                    (Err(cause), Err(expected)) => assert!(cause.contains(expected), "{cause}"),
                    (found, _) => panic!("{bytes:?} gave {found:?}"),
                }
            }
        }
    }
}
