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
use crate::body::{Body, BoxError};
use crate::decompress::Decompressor;

pub struct Edit {
    pub tag: String,
    pub nonce: String,
    /// If this is false, the HTML must show that it is a whole page, with a doctype or an `<html>` tag.
    pub is_page: bool,
}

type Rewriter = HtmlRewriter<'static, Box<dyn FnMut(&[u8]) + Send>>;

fn rewriter(edit: Edit, output: mpsc::Sender<Vec<u8>>) -> Rewriter {
    let nonce = edit.nonce;
    let is_page = Arc::new(AtomicBool::new(edit.is_page));
    let note_doctype = doctype!({
        let is_page = is_page.clone();
        move |_| {
            is_page.store(true, Relaxed);
            Ok(())
        }
    });
    // The first element other than `<html>` decides where the tag goes, and whether it goes in at all.
    let mut pending_tag = Some(edit.tag);
    let place_tag = element!("*", move |element| {
        let name = element.tag_name();
        if name == "html" {
            is_page.store(true, Relaxed);
        } else if let Some(tag) = pending_tag.take() {
            if name == "head" {
                element.prepend(&tag, ContentType::Html);
            } else if is_page.load(Relaxed) {
                element.before(&tag, ContentType::Html);
            }
        }
        Ok(())
    });
    let amend_policy = element!(
        "meta[http-equiv='content-security-policy' i][content]",
        move |meta| {
            let written = meta.get_attribute("content").unwrap_or_default();
            let decoded = html_escape::decode_html_entities(&written);
            if let Some(policy) = policy::admit_kit(&decoded, &nonce) {
                meta.set_attribute("content", &policy)?;
            }
            Ok(())
        }
    );
    let settings = Settings {
        element_content_handlers: vec![place_tag, amend_policy],
        document_content_handlers: vec![note_doctype],
        // Markup that a streaming parser cannot be sure of must not break the page.
        strict: false,
        ..Settings::new_send()
    };
    let send_output = move |bytes: &[u8]| {
        // Sending fails only if the body has been dropped, and then nobody needs the bytes.
        let _ = output.send(bytes.into());
    };
    HtmlRewriter::new(settings, Box::new(send_output))
}

pub struct InjectedBody {
    body: Body,
    decompressor: Decompressor,
    /// `None` once the upstream's body has ended.
    rewriter: Option<Rewriter>,
    output: mpsc::Receiver<Vec<u8>>,
    compressor: Option<GzEncoder<Vec<u8>>>,
}

impl InjectedBody {
    pub fn new(body: Body, decompressor: Decompressor, edit: Edit) -> Self {
        let (sender, output) = mpsc::channel();
        let compressor = decompressor
            .is_gzip()
            .then(|| GzEncoder::new(Vec::new(), Compression::fast()));
        Self {
            body,
            decompressor,
            rewriter: Some(rewriter(edit, sender)),
            output,
            compressor,
        }
    }

    /// Takes the upstream's next bytes, or `None` at its end. Returns the bytes to send to the client.
    fn rewrite(&mut self, bytes: Option<Bytes>) -> Result<Vec<u8>, BoxError> {
        if let Some(bytes) = bytes
            && let Some(rewriter) = &mut self.rewriter
        {
            rewriter.write(&self.decompressor.decompress(&bytes)?)?;
        } else if let Some(rewriter) = self.rewriter.take() {
            rewriter.end()?;
        }
        let html: Vec<_> = self.output.try_iter().flatten().collect();
        let Some(compressor) = &mut self.compressor else {
            return Ok(html);
        };
        compressor.write_all(&html)?;
        if self.rewriter.is_some() {
            compressor.flush()?;
        } else {
            compressor.try_finish()?;
        }
        Ok(take(compressor.get_mut()))
    }
}

impl hyper::body::Body for InjectedBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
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
