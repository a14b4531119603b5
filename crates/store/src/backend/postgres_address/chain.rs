//! Whether a trusted authority vouches for the server's certificate.
//!
//! webpki builds the path and checks it. libpq leaves that to OpenSSL, which takes two kinds of
//! leaf that webpki refuses, and is stricter about roots and key usage. This file closes both gaps.

use rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, SignatureVerificationAlgorithm, UnixTime,
};
use webpki::{EndEntityCert, VerifiedPath};
use x509_cert::Version;
use x509_cert::der::oid::db::rfc5280::{
    ID_CE, ID_CE_BASIC_CONSTRAINTS, ID_CE_NAME_CONSTRAINTS, ID_KP_SERVER_AUTH,
};
use x509_cert::der::{self, Encode};

use super::certificate::Certificate;
use crate::Error;

const REISSUE_FIX: &str =
    "issue the server a new certificate, for TLS servers, signed with SHA-256";

/// A server's certificate, with all that is needed to verify it.
pub struct Chain<'a> {
    pub leaf: &'a Certificate,
    /// The other certificates that the server sent.
    pub intermediates: &'a [CertificateDer<'a>],
    /// The contents of `sslrootcert`, which may have intermediates beside its roots.
    pub trusted: &'a [Certificate],
    /// Whether the leaf is known by its Common Name, to which webpki applies no constraints.
    pub relies_on_common_name: bool,
    pub now: UnixTime,
}

impl Chain<'_> {
    pub fn verify(&self, algorithms: &[&dyn SignatureVerificationAlgorithm]) -> Result<(), Error> {
        let usage = self.leaf.key_usage;
        if usage.is_some_and(|it| {
            !(it.digital_signature() || it.key_encipherment() || it.key_agreement())
        }) {
            return Err(Error::refused("its key usage does not allow TLS", REISSUE_FIX));
        }

        let mut intermediates = self.intermediates.to_vec();
        let on_file = self.trusted.iter().filter(|it| !it.is_self_signed());
        intermediates.extend(on_file.map(|it| it.encoded.clone()));

        let leaf = PlainLeaf::of(self.leaf).map_err(malformed)?;
        let adapters: Vec<_> =
            algorithms.iter().map(|&inner| Adapter { inner, leaf: &leaf }).collect();
        let algorithms: Vec<_> = adapters.iter().map(|it| it as _).collect();
        let end_entity = EndEntityCert::try_from(&leaf.encoded).map_err(explain)?;

        // A renewed root shares its name with the old one, so each is tried by itself.
        let mut refusal = explain(webpki::Error::UnknownIssuer);
        for root in self.trusted.iter().filter(|it| self.may_end_at(it)) {
            let Ok(anchor) = webpki::anchor_from_trusted_cert(&root.encoded) else { continue };
            let anchors = [anchor];
            let usage = webpki::KeyUsage::server_auth();
            let found = end_entity.verify_for_usage(
                &algorithms,
                &anchors,
                &intermediates,
                self.now,
                usage,
                None,
                None,
            );
            match found.map(|path| self.check_path(&path, root)) {
                Ok(Ok(())) => return Ok(()),
                Ok(Err(error)) => refusal = error,
                Err(webpki::Error::UnknownIssuer) => {}
                Err(error) => refusal = explain(error),
            }
        }
        Err(refusal)
    }

    /// Only a self-signed certificate ends a path, and a self-signed leaf must be its own root.
    fn may_end_at(&self, root: &Certificate) -> bool {
        if self.leaf.is_self_signed() {
            root.encoded == self.leaf.encoded
        } else {
            root.is_self_signed()
        }
    }

    /// webpki trusts a root whatever its certificate says, and ignores the key usage of issuers.
    fn check_path(&self, path: &VerifiedPath<'_>, root: &Certificate) -> Result<(), Error> {
        if root.encoded == self.leaf.encoded {
            return Ok(());
        }
        if !root.is_valid_at(self.now) {
            let fix = "renew the root in sslrootcert, or set this machine's clock";
            return Err(Error::refused("its root authority has expired, or is not valid yet", fix));
        }
        let intermediates =
            path.intermediate_certificates().map(|it| Certificate::parse(&it.der()));
        let intermediates: Vec<_> = intermediates.collect::<Result<_, _>>().map_err(malformed)?;
        for (below, issuer) in intermediates.iter().chain([root]).enumerate() {
            if !may_issue(issuer, below) {
                let fix = "use an authority with CA:TRUE and keyCertSign, and no other limits";
                return Err(Error::refused("one of its issuers may not sign it", fix));
            }
            let mut extensions = issuer.fields().extensions.iter().flatten();
            if self.relies_on_common_name
                && extensions.any(|it| it.extn_id == ID_CE_NAME_CONSTRAINTS)
            {
                let problem =
                    "its Common Name cannot be checked against its issuer's name constraints";
                return Err(Error::refused(
                    problem,
                    "issue it again, with the host in subjectAltName",
                ));
            }
        }
        Ok(())
    }
}

/// Whether a certificate may act as an issuer. `below` counts the intermediates between this issuer
/// and the leaf.
fn may_issue(issuer: &Certificate, below: usize) -> bool {
    let is_authority = match &issuer.basic_constraints {
        Some(it) => it.ca && it.path_len_constraint.is_none_or(|max| below <= max.into()),
        // Roots of this old kind are still in use. webpki allows no such intermediate.
        None => issuer.fields().version == Version::V1 || issuer.key_usage.is_some(),
    };
    let signs_certificates = issuer.key_usage.is_none_or(|it| it.key_cert_sign());
    let purposes = issuer.extended_key_usage.as_ref();
    let is_for_servers = purposes.is_none_or(|it| it.0.contains(&ID_KP_SERVER_AUTH));
    let mut critical = issuer.fields().extensions.iter().flatten().filter(|it| it.critical);
    let is_understood = critical.all(|it| it.extn_id.parent() == Some(ID_CE));
    is_authority && signs_certificates && is_for_servers && is_understood
}

/// The leaf as webpki can read it: of version 3, and not marked as an authority.
///
/// The recipes in PostgreSQL's manual make leaves of version 1, and self-signed ones with
/// `CA:TRUE`. Neither field limits what a server may do, and no other field is changed.
#[derive(Debug)]
struct PlainLeaf {
    encoded: CertificateDer<'static>,
    /// The part of `encoded` over which webpki will check the signature.
    shown_fields: Vec<u8>,
    /// The same part of the real certificate, which is what its issuer signed.
    signed_fields: Vec<u8>,
}

impl PlainLeaf {
    fn of(leaf: &Certificate) -> der::Result<PlainLeaf> {
        let mut plain = leaf.decoded.clone();
        let fields = &mut plain.tbs_certificate;
        fields.version = Version::V3;
        if let Some(extensions) = &mut fields.extensions
            && leaf.basic_constraints.as_ref().is_some_and(|it| it.ca)
        {
            extensions.retain(|it| it.extn_id != ID_CE_BASIC_CONSTRAINTS);
        }
        let is_unchanged = plain == leaf.decoded;
        Ok(PlainLeaf {
            encoded: if is_unchanged { leaf.encoded.clone() } else { plain.to_der()?.into() },
            shown_fields: plain.tbs_certificate.to_der()?,
            signed_fields: leaf.fields().to_der()?,
        })
    }
}

/// Checks the signature of a [`PlainLeaf`] over what was really signed, and any other as it is.
#[derive(Debug)]
struct Adapter<'a> {
    inner: &'a dyn SignatureVerificationAlgorithm,
    leaf: &'a PlainLeaf,
}

impl SignatureVerificationAlgorithm for Adapter<'_> {
    fn verify_signature(
        &self,
        public_key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let is_leaf = message == self.leaf.shown_fields;
        let message = if is_leaf { &self.leaf.signed_fields } else { message };
        self.inner.verify_signature(public_key, message, signature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.inner.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.inner.signature_alg_id()
    }
}

pub fn malformed(error: der::Error) -> Error {
    Error::refused(format!("it cannot be read: {error}"), REISSUE_FIX)
}

fn explain(error: webpki::Error) -> Error {
    use webpki::Error::*;
    match error {
        UnknownIssuer | InvalidSignatureForPublicKey => Error::refused(
            "no trusted root authority signed it",
            "set sslrootcert to a PEM file with the server's self-signed root, \
             and any intermediates that the server does not send",
        ),
        CertExpired { .. } | CertNotValidYet { .. } | InvalidCertValidity => Error::refused(
            "it or an intermediate has expired, or is not valid yet",
            "renew the certificate, or set this machine's clock",
        ),
        EndEntityUsedAsCa | UnsupportedCertVersion => Error::refused(
            "one of its issuers is not an authority",
            "issue each intermediate with `-extensions v3_ca`",
        ),
        UnsupportedSignatureAlgorithmContext(_)
        | UnsupportedSignatureAlgorithmForPublicKeyContext(_) => Error::refused(
            "it is signed with an algorithm that is not supported",
            "sign it with SHA-256 or SHA-384, and an RSA, P-256, P-384 or Ed25519 key",
        ),
        RequiredEkuNotFoundContext(_) => Error::refused("it is not for a server", REISSUE_FIX),
        other => Error::refused(format!("it fails a check: {other}"), REISSUE_FIX),
    }
}
