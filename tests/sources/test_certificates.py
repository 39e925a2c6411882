import ssl

import httpx
import pytest

from wiki_attention.base.errors import UsageError
from wiki_attention.sources.connections import Connections, describe_no_connection
from wiki_attention.sources.etiquette import Manners


def trusted():
    return set(Connections(Manners()).certificates.get_ca_certs(binary_form=True))


def test_a_file_of_certificates_adds_to_the_others(tmp_path, monkeypatch):
    first, *others = httpx.create_ssl_context(trust_env=False).get_ca_certs(binary_form=True)
    (tmp_path / "own.pem").write_text(ssl.DER_cert_to_PEM_cert(first))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem"))
    assert others and trusted() >= {first, *others}


def test_a_file_without_certificates_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(UsageError, match=r"SSL_CERT_FILE, .*absent\.pem: no certificates can be read"):
        trusted()


def test_an_untrusted_certificate_is_named_with_the_way_out():
    error = httpx.ConnectError("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: self-signed certificate")
    assert "set SSL_CERT_FILE" in describe_no_connection("https://127.0.0.1/", error)
