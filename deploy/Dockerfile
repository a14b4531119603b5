# build-image gathers what this copies.
FROM scratch
COPY ca-certificates.crt /etc/ssl/certs/
COPY orrery /bin/
USER 65532:65532
EXPOSE 7700/tcp 7700/udp
ENTRYPOINT ["/bin/orrery"]
