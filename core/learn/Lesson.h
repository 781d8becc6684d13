#pragma once

#include "base/Error.h"
#include "learn/Picture.h"

namespace weft::learn {

struct Lesson {
    // In this order; any of them may be empty.
    struct Section {
        std::string heading;
        std::string text;    // a paragraph to a line
        std::string drawing; // in characters
        Picture picture;     // the same, as shapes
        std::string caption;
        std::string code;
    };
    std::string id;
    std::string title;
    std::string summary;
    std::string drill; // a topic
    std::vector<Section> sections;
};

// In reading order.
Names lessonIds();
Result<Lesson> loadLesson(std::string_view id);

} // namespace weft::learn
