"""The former path of `directories.wrapper`, kept until the spiders import the new one."""

from ..wrapper import Wrapper, load_wrapper, wrapper_text

__all__ = ["Wrapper", "load_wrapper", "wrapper_text"]
