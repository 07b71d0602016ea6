"""Plants declarations in a small library, and checks that public_names.py finds just those."""

import tempfile
import unittest
from pathlib import Path
from string import Template

from public_names import compare

HEADER = Template("""
#pragma once
namespace lanefeed {
enum class Filter { nearest, $enumerator };
inline namespace compiled {
struct Flip { double p; };
struct Crop { int fill; $member };
class Image {
 public:
  Image(int side);
  Image(const Image&) = delete;
  ~Image();
  int size() const;
  $method
 private:
  friend bool operator==(const Image&, const Image&) { return true; }
  void hidden();
};
template <class T> struct View { T* data() const; template <class U> View(U*); $generic };
void resize(const Image& image, Filter filter);
$free
namespace detail { void internal(); }
}
}
""")
PROGRAM = """
#include "../library.hpp"
namespace lf = lanefeed;
bool use(const lf::Image& image, lf::Flip flip, lf::Crop crop, int* data) {
  lf::resize(3, lf::Filter::nearest);
  return image == image && image.size() + flip.p + crop.fill + *lf::View<int>(data).data();
}
"""
PLACES = ("enumerator", "member", "method", "generic", "free")
# Where, what, and what the guard must call it. The program has each of these words already.
PLANTS = (
    ("member", "double p;", "Crop::p"),
    ("method", "void fill();", "Image::fill()"),
    ("free", "void fill();", "fill()"),
    ("free", "void resize(const Image&);", "resize(const Image &)"),
    ("free", "template <class T> void resize(T*);", "resize(T *)"),
    ("free", "namespace more { struct Crop; }", "more::Crop"),
    ("free", "inline constexpr int size = 1;", "size"),
    ("method", "int size();", "Image::size()"),
    ("method", "Image(int, int);", "Image::Image(int, int)"),
    ("method", "explicit operator bool() const;", "Image::operator bool() const"),
    ("method", "using Flip = int;", "Image::Flip"),
    ("method", "protected: int p;", "Image::p"),
    ("method", "private: friend bool operator!(const Image&);", "operator!(const Image &)"),
    ("generic", "T* data(int) const;", "View<T>::data(int) const"),
    ("enumerator", "fill", "Filter::fill"),
)


def unused_with(**planted: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        header, program = Path(folder, "library.hpp"), Path(folder, "programs", "use.cpp")
        header.write_text(HEADER.substitute(dict.fromkeys(PLACES, ""), **planted))
        program.parent.mkdir()
        program.write_text(PROGRAM)
        unused = compare(header, [program], ["-std=c++17"])[1]
    # Releases of Clang differ in whether they spell out a parameter's namespace.
    return [each.name.replace("lanefeed::", "").replace("compiled::", "") for each in unused]


class Guard(unittest.TestCase):
    def test_it_passes_when_all_are_used(self) -> None:
        assert unused_with() == []

    def test_it_names_each_planted_declaration(self) -> None:
        for where, code, name in PLANTS:
            with self.subTest(code):
                unused = unused_with(**{where: code})
                assert unused == [name], unused


if __name__ == "__main__":
    unittest.main()
