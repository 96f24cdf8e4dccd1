//! Puts the tag into a page as the page streams by.

use std::io::Write;
use std::mem::take;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use hyper::body::Frame;
use lol_html::html_content::ContentType;
use lol_html::send::{HtmlRewriter, Settings};
use lol_html::{doctype, element};

use super::policy;
use crate::unpack::Unpacker;
use crate::{Body, Error};

pub struct Edit {
    pub tag: String,
    pub nonce: String,
    /// Otherwise the HTML must show that it is a whole page.
    pub is_page: bool,
}

type Rewriter = HtmlRewriter<'static, Box<dyn FnMut(&[u8]) + Send>>;

fn rewriter(
    Edit {
        tag,
        nonce,
        is_page,
    }: Edit,
    output: mpsc::Sender<Vec<u8>>,
) -> Rewriter {
    let is_page = Arc::new(AtomicBool::new(is_page));
    let (has_doctype, mut tag) = (is_page.clone(), Some(tag));
    let place_tag = element!("*", move |element| {
        match (element.tag_name().as_str(), tag.take()) {
            ("html", waiting) => (tag, _) = (waiting, is_page.store(true, Relaxed)),
            ("head", Some(tag)) => element.prepend(&tag, ContentType::Html),
            (_, Some(tag)) if is_page.load(Relaxed) => element.before(&tag, ContentType::Html),
            _ => {}
        }
        Ok(())
    });
    let amend_policy = element!(
        "meta[http-equiv='content-security-policy' i][content]",
        move |meta| {
            let written = meta.get_attribute("content").unwrap_or_default();
            if let Some(policy) =
                policy::admit_kit(&html_escape::decode_html_entities(&written), &nonce)
            {
                meta.set_attribute("content", &policy)?;
            }
            Ok(())
        }
    );
    let settings = Settings {
        element_content_handlers: vec![place_tag, amend_policy],
        document_content_handlers: vec![doctype!(move |_| {
            has_doctype.store(true, Relaxed);
            Ok(())
        })],
        // Markup that a streaming parser cannot be sure of must not break the page.
        strict: false,
        ..Settings::new_send()
    };
    HtmlRewriter::new(
        settings,
        Box::new(move |bytes: &[u8]| drop(output.send(bytes.into()))),
    )
}

pub struct Injected {
    body: Body,
    unpacker: Unpacker,
    /// `None` after the end.
    rewriter: Option<Rewriter>,
    output: mpsc::Receiver<Vec<u8>>,
    packer: Option<GzEncoder<Vec<u8>>>,
}

impl Injected {
    pub fn new(body: Body, unpacker: Unpacker, is_gzip: bool, edit: Edit) -> Self {
        let (sender, output) = mpsc::channel();
        let packer = is_gzip.then(|| GzEncoder::new(Vec::new(), Compression::fast()));
        Self {
            body,
            unpacker,
            rewriter: Some(rewriter(edit, sender)),
            output,
            packer,
        }
    }

    /// What there is to send after these bytes, or after the end.
    fn rewrite(&mut self, bytes: Option<Bytes>) -> Result<Vec<u8>, Error> {
        match (bytes, &mut self.rewriter) {
            (Some(bytes), Some(rewriter)) => rewriter.write(&self.unpacker.unpack(&bytes)?)?,
            (_, rewriter) => rewriter.take().map_or(Ok(()), Rewriter::end)?,
        }
        let html: Vec<_> = self.output.try_iter().flatten().collect();
        let Some(packer) = &mut self.packer else {
            return Ok(html);
        };
        packer.write_all(&html)?;
        if self.rewriter.is_some() {
            packer.flush()
        } else {
            packer.try_finish()
        }?;
        Ok(take(packer.get_mut()))
    }
}

impl hyper::body::Body for Injected {
    type Data = Bytes;
    type Error = Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Error>>> {
        while self.rewriter.is_some() {
            let frame = ready!(Pin::new(&mut self.body).poll_frame(context)).transpose()?;
            let html = self.rewrite(frame.and_then(|frame| frame.into_data().ok()))?;
            if !html.is_empty() {
                return Poll::Ready(Some(Ok(Frame::data(html.into()))));
            }
        }
        Poll::Ready(None)
    }
}
