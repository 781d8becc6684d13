#include "ui/widgets/Words.h"

#include <QApplication>
#include <QRegularExpression>

namespace weft::ui {

QString withoutOptions(QString text) {
    static const QRegularExpression option(QStringLiteral(R"( \(`(?:--|weft )[^`\n]+`\))"));
    return text.remove(option);
}

QString markup(const QString& text) {
    static const QRegularExpression code(QStringLiteral("`([^`\n]+)`"));
    const QString face = codeFont(QApplication::font()).family();
    return withoutOptions(text)
        .toHtmlEscaped()
        .replace(code, QStringLiteral("<span style=\"font-family:'%1'; white-space:pre-wrap\">").arg(face) +
                           QStringLiteral("\\1</span>"))
        .replace(u'\n', QStringLiteral("<br>"));
}

QString toolTipFor(const QString& text) {
    return text.isEmpty() ? text : QStringLiteral("<p>%1</p>").arg(markup(text));
}

QString sentence(std::string_view message) {
    // A first word such as mlx5_0 or train.sh is a name, and keeps its case.
    static const QRegularExpression startsWithWord(QStringLiteral("^[a-z][a-z']*,? "));
    QString text = qs(trim(message));
    if (startsWithWord.match(text).hasMatch())
        text[0] = text[0].toUpper();
    return text.isEmpty() || text.endsWith(u'.') || text.endsWith(u'?') ? text : text + u'.';
}

Mark markOf(Severity severity) {
    return severity == Severity::Error ? Mark::Error : severity == Severity::Warning ? Mark::Warning : Mark::Note;
}

Mark markOf(const Verdict& verdict) {
    if (!verdict.findings.empty() && verdict.findings.front().severity != Severity::Note)
        return markOf(verdict.findings.front().severity);
    const bool isWhole = verdict.unchecked.empty() && verdict.unreachable.empty() && verdict.understoodAll();
    return isWhole ? Mark::Good : Mark::Unknown;
}

} // namespace weft::ui
