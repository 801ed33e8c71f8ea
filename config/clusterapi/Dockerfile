# `make clusterctl-image` builds the binary, and passes its folder as the context.
FROM alpine:3 AS roots

FROM scratch
COPY --from=roots /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY netclaim /usr/local/bin/
USER 65532:65532
ENTRYPOINT ["netclaim"]
