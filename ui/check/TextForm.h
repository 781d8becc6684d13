#pragma once

#include <QString>

#include <string>

class QTextDocument;

namespace weft::ui {

// How a file's bytes differ from the text in an editor, so that checking and saving see what the file would hold.
struct TextForm {
    bool hasBom = false;
    bool hasCrlf = false;

    static TextForm of(std::string_view bytes);
    static QString textOf(std::string_view bytes);
    std::string bytesOf(const QTextDocument& document) const;
};

} // namespace weft::ui
