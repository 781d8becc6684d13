#include "ui/check/TextForm.h"

#include "base/Decode.h"
#include "ui/widgets/Words.h"

#include <QTextDocument>

namespace weft::ui {

TextForm TextForm::of(std::string_view bytes) { return {bytes.starts_with(byteOrderMark), hasText(bytes, "\r\n")}; }

QString TextForm::textOf(std::string_view bytes) {
    return qs(replaceAll(bytes.substr(of(bytes).hasBom ? byteOrderMark.size() : 0), "\r\n", "\n"));
}

// From the raw text: the plain one turns no-break spaces, which a shell does not split at, into spaces.
std::string TextForm::bytesOf(const QTextDocument& document) const {
    const QString lineEnd = hasCrlf ? QStringLiteral("\r\n") : QStringLiteral("\n");
    const QString text =
        document.toRawText().replace(QChar::ParagraphSeparator, lineEnd).replace(QChar::LineSeparator, lineEnd);
    return std::string(hasBom ? byteOrderMark : "") + text.toStdString();
}

} // namespace weft::ui
