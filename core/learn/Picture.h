#pragma once

#include "base/Text.h"

#include <cstdint>
#include <map>

// A lesson's picture is drawn in characters, which a terminal shows as they are. This finds the shapes in them, for
// the window. Places are in cells: x is the column, y the line.
namespace weft::learn {

enum class Tone : std::uint8_t { Plain, Muted, Accent, Good, Bad };

struct Picture {
    struct Box {
        int left = 0;
        int top = 0;
        int right = 0;
        int bottom = 0;
        Tone tone = Tone::Plain;
    };
    // From the middle of one cell to the middle of another, to its right or below it.
    struct Stroke {
        int x1 = 0;
        int y1 = 0;
        int x2 = 0;
        int y2 = 0;
        Tone tone = Tone::Plain;
        bool startsWithArrow = false;
        bool endsWithArrow = false;
    };
    struct Words {
        int x = 0;
        int y = 0;
        std::string text;
        Tone tone = Tone::Plain;
        bool isInBox = false;
        std::optional<std::size_t> centredIn; // a box
    };

    int width = 0;
    int height = 0;
    std::vector<Box> boxes; // outer ones first
    std::vector<Stroke> strokes;
    std::vector<Words> words;
};

// Boxes are closed figures of `+`, `-` and `|`. Lines are plain (`-`, `|`), good (`=`, `#`) or bad (`~`, `!`); they
// turn at `+`, and may end in `<`, `>`, `^` or `v`. The rest is words, parted by two blanks. Words that start with
// a key of `tones` take its tone, and so does the box that they head.
Picture readPicture(std::string_view drawing, const std::map<std::string, Tone>& tones);

} // namespace weft::learn
