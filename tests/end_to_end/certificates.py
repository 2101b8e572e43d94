"""An authority, with a certificate for the program and one for its peer."""

import ssl
import subprocess

from harness import ProgramTest

OWN = 'certificate = "own.pem", private_key = "own.key"'


class CertifiedTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.issue("authority", "-addext", "basicConstraints=critical,CA:true", by=None)
        self.issue("own")
        self.issue("peer")

    def issue(self, name: str, *more: str, by: str | None = "authority", days: int = 90) -> None:
        request = f"req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
        extensions = more or ("-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1")
        self.openssl(f"{request} -keyout {name}.key -out request.pem", *extensions)
        signer = f"-CA {by}.pem -CAkey {by}.key" if by else f"-key {name}.key"
        self.openssl(
            f"x509 -req -in request.pem -copy_extensions copy {signer} -days {days} -out {name}.pem"
        )

    def openssl(self, command: str, *more: str) -> None:
        subprocess.run(
            ["openssl", *command.split(), *more], cwd=self.folder, capture_output=True, check=True
        )

    def context(self, side: "ssl._SSLMethod", identity: str | None = None) -> ssl.SSLContext:
        context = ssl.SSLContext(side)
        context.load_verify_locations(self.folder / "authority.pem")
        if identity:
            context.load_cert_chain(
                self.folder / f"{identity}.pem", self.folder / f"{identity}.key"
            )
        return context
