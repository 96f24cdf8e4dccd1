# From the repository's root: docker build -f deploy/Dockerfile -t firstink .

FROM rust:1-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --locked --release && mkdir /data

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/firstink /usr/local/bin/firstink
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
WORKDIR /data
ENV FIRSTINK_LISTEN=0.0.0.0:4747
EXPOSE 4747
ENTRYPOINT ["/usr/local/bin/firstink"]
CMD ["serve"]
