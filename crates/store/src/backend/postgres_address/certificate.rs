//! Reads the fields of a certificate, of any X.509 version.

use std::path::Path;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, SubjectPublicKeyInfoDer, UnixTime};
use x509_cert::TbsCertificate;
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{self, Decode, DecodeOwned, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, ExtendedKeyUsage, KeyUsage, SubjectAltName,
    SubjectKeyIdentifier,
};

use crate::Error;

#[derive(Debug)]
pub struct Certificate {
    pub encoded: CertificateDer<'static>,
    pub decoded: x509_cert::Certificate,
    pub alternative_names: Vec<GeneralName>,
    pub basic_constraints: Option<BasicConstraints>,
    pub key_usage: Option<KeyUsage>,
    pub extended_key_usage: Option<ExtendedKeyUsage>,
}

impl Certificate {
    pub fn parse(encoded: &CertificateDer<'_>) -> der::Result<Certificate> {
        let decoded = x509_cert::Certificate::from_der(encoded)?;
        let fields = &decoded.tbs_certificate;
        Ok(Certificate {
            encoded: encoded.clone().into_owned(),
            alternative_names: extension::<SubjectAltName>(fields)?.unwrap_or_default().0,
            basic_constraints: extension(fields)?,
            key_usage: extension(fields)?,
            extended_key_usage: extension(fields)?,
            decoded,
        })
    }

    pub fn fields(&self) -> &TbsCertificate {
        &self.decoded.tbs_certificate
    }

    pub fn common_name(&self) -> Option<&[u8]> {
        let mut attributes = self.fields().subject.0.iter().flat_map(|part| part.0.iter());
        attributes.find(|it| it.oid == COMMON_NAME).map(|it| it.value.value())
    }

    /// Judged as OpenSSL judges it, by names and key identifiers. No signature is checked.
    pub fn is_self_signed(&self) -> bool {
        let fields = self.fields();
        let own_key = extension::<SubjectKeyIdentifier>(fields).ok().flatten();
        let authority = extension::<AuthorityKeyIdentifier>(fields).ok().flatten();
        let keys = own_key.zip(authority.and_then(|it| it.key_identifier));
        fields.subject == fields.issuer && keys.is_none_or(|(own, signer)| own.0 == signer)
    }

    pub fn is_valid_at(&self, now: UnixTime) -> bool {
        let validity = self.fields().validity;
        let first_s = validity.not_before.to_unix_duration().as_secs();
        let last_s = validity.not_after.to_unix_duration().as_secs();
        (first_s..=last_s).contains(&now.as_secs())
    }
}

fn extension<T: DecodeOwned + AssociatedOid>(fields: &TbsCertificate) -> der::Result<Option<T>> {
    Ok(fields.get::<T>()?.map(|(_is_critical, value)| value))
}

/// Returns a certificate's public key. Two parsers are tried, since each reads some certificates
/// that the other refuses: webpki takes only version 3.
pub fn public_key(encoded: &CertificateDer<'_>) -> Option<SubjectPublicKeyInfoDer<'static>> {
    if let Ok(certificate) = webpki::EndEntityCert::try_from(encoded) {
        return Some(certificate.subject_public_key_info());
    }
    let certificate = x509_cert::Certificate::from_der(encoded).ok()?;
    Some(certificate.tbs_certificate.subject_public_key_info.to_der().ok()?.into())
}

/// The certificates in a file, of which there must be at least one.
pub fn read_pem(file: &Path, fix: &str) -> Result<Vec<CertificateDer<'static>>, Error> {
    let cause = match CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
    {
        Ok(certificates) if !certificates.is_empty() => return Ok(certificates),
        Ok(_) => "there are none".to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Error::refused(format!("cannot use the certificates in {}: {cause}", file.display()), fix))
}
