//! The certificate and key that prove to the server who we are.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::CertifiedKey;

use super::certificate;
use super::parameters::Parameters;
use crate::Error;

const CERTIFICATE_FIX: &str = "set sslcert to a PEM file with the client's certificate";
const KEY_FIX: &str = "set sslkey to the file with the private key of sslcert";

#[derive(Clone)]
pub struct ClientCertificate {
    certificate_file: PathBuf,
    key_file: PathBuf,
}

impl ClientCertificate {
    pub fn locate(parameters: &Parameters) -> Result<Option<ClientCertificate>, Error> {
        if parameters.get("sslcertmode") == Some("disable") {
            return Ok(None);
        }
        let in_home = parameters.in_home(".postgresql/postgresql.crt").filter(|it| it.exists());
        let Some(certificate_file) = parameters.path("sslcert").or(in_home) else {
            return Ok(None);
        };
        let key_file =
            parameters.path("sslkey").or(parameters.in_home(".postgresql/postgresql.key"));
        let key_file =
            key_file.ok_or_else(|| parameters.refuse("sslcert", "has no key", KEY_FIX))?;
        Ok(Some(ClientCertificate { certificate_file, key_file }))
    }

    pub fn load(&self, provider: &CryptoProvider) -> Result<CertifiedKey, Error> {
        let chain = certificate::read_pem(&self.certificate_file, CERTIFICATE_FIX)?;
        let key = provider.key_provider.load_private_key(self.read_key()?).map_err(|_| {
            let fix = "use an RSA key of 2048 to 4096 bits, or a P-256, P-384 or Ed25519 key";
            self.bad_key("its kind is not supported", fix)
        })?;
        // rustls has this check too, but cannot make it on a version 1 certificate.
        if certificate::public_key(&chain[0]) != key.public_key() {
            let cause = format!("it is not the key of {}", self.certificate_file.display());
            return Err(self.bad_key(&cause, KEY_FIX));
        }
        Ok(CertifiedKey::new(chain, key))
    }

    fn read_key(&self) -> Result<PrivateKeyDer<'static>, Error> {
        let unreadable = |error: std::io::Error| self.bad_key(&error.to_string(), KEY_FIX);
        let metadata = fs::metadata(&self.key_file).map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(self.bad_key("it is not a regular file", KEY_FIX));
        }
        // As in libpq, root may let a group read its key, which is how Kubernetes mounts a Secret.
        let forbidden = if metadata.uid() == 0 { 0o037 } else { 0o077 };
        if metadata.mode() & forbidden != 0 {
            let fix = "give it mode 0600, or 0640 if root owns it";
            return Err(self.bad_key("its group or others have access to it", fix));
        }

        let bytes = fs::read(&self.key_file).map_err(unreadable)?;
        let key = PrivateKeyDer::from_pem_slice(&bytes).ok();
        key.or_else(|| PrivateKeyDer::try_from(bytes).ok()).ok_or_else(|| {
            let cause = "it holds no key, or an encrypted one, and `sslpassword` is not supported";
            self.bad_key(cause, "decrypt it with `openssl pkey -in KEY -out NEW_KEY`")
        })
    }

    fn bad_key(&self, cause: &str, fix: &str) -> Error {
        Error::refused(format!("cannot use the key in {}: {cause}", self.key_file.display()), fix)
    }
}
