"""Objects under one prefix of an S3 bucket. The endpoint and credentials are found as the AWS tools find them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import GroundwellError, UsageError

SCHEME = "s3://"
_ABSENT, _UNCHANGED = ("NoSuchKey",), ("304", "NotModified")
_OVERTAKEN = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


class Version(NamedTuple):
    """An object as it was read. One that does not exist has no tag."""

    tag: str = ""
    data: bytes = b""


class Bucket:
    def __init__(self, address: str) -> None:
        try:
            import boto3
            from botocore.config import Config
        except ImportError:
            raise UsageError("A store in S3 needs an extra: install groundwell again, as groundwell[s3].") from None
        self.address = address.rstrip("/")
        self._name, _, prefix = self.address.removeprefix(SCHEME).partition("/")
        self._prefix = prefix and f"{prefix}/"
        patience = Config(connect_timeout=5, read_timeout=20, retries={"mode": "standard"}, max_pool_connections=32)
        with self._failures():
            self._client = boto3.Session().client("s3", config=patience)
        self.endpoint: str = self._client.meta.endpoint_url

    def engine_options(self) -> dict[str, str]:
        """For LanceDB, which finds the credentials itself."""
        if self.endpoint.endswith(".amazonaws.com"):
            return {}
        plain = str(self.endpoint.startswith("http://")).lower()
        return {"aws_endpoint": self.endpoint, "aws_region": self._client.meta.region_name, "allow_http": plain}

    def get(self, name: str, known: Version | None = None) -> Version:
        """`known` itself, if the object has not changed since."""
        condition = {"IfNoneMatch": known.tag} if known and known.tag else {}
        with self._failures():
            try:
                reply = self._client.get_object(Bucket=self._name, Key=self._prefix + name, **condition)
            except self._client.exceptions.ClientError as error:
                if known and error.response["Error"]["Code"] in _UNCHANGED:
                    return known
                if error.response["Error"]["Code"] in _ABSENT:
                    return Version()
                raise
            return Version(reply["ETag"], reply["Body"].read())

    def replace(self, name: str, old: Version, data: bytes) -> Version | None:
        """None, with nothing written, if the object is no longer `old`."""
        condition = {"IfMatch": old.tag} if old.tag else {"IfNoneMatch": "*"}
        with self._failures():
            try:
                reply = self._client.put_object(Bucket=self._name, Key=self._prefix + name, Body=data, **condition)
            except self._client.exceptions.ClientError as error:
                if error.response["Error"]["Code"] in _OVERTAKEN:
                    # A write whose reply was lost is tried again, and is then overtaken by itself.
                    return now if (now := self.get(name)).data == data else None
                raise
        return Version(reply["ETag"], data)

    def names(self, prefix: str) -> Iterator[str]:
        with self._failures():
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._name, Prefix=self._prefix + prefix
            )
            for page in pages:
                keys = (each["Key"].removeprefix(self._prefix) for each in page.get("Contents", ()))
                # Consoles and some servers keep an empty object for each folder.
                yield from (key for key in keys if key and not key.endswith("/"))

    def upload(self, name: str, file: Path) -> None:
        with self._failures():
            self._client.upload_file(str(file), self._name, self._prefix + name)

    def download(self, name: str, file: Path) -> None:
        """The file appears whole, or not at all."""
        with self._failures():
            file.parent.mkdir(parents=True, exist_ok=True)
            self._client.download_file(self._name, self._prefix + name, str(file))

    def delete(self, name: str) -> None:
        with self._failures():
            self._client.delete_object(Bucket=self._name, Key=self._prefix + name)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (Boto3Error, BotoCoreError, ClientError, OSError, ValueError) as error:
            reason = " ".join(str(error).split())[:300]
            raise GroundwellError(
                f"The store {self.address} cannot be used ({reason}). "
                "Check that the bucket exists, the AWS credentials, and AWS_ENDPOINT_URL if it is not on AWS."
            ) from error
