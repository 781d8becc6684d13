#pragma once

#include "ui/theme/Theme.h"

#include <QList>
#include <QString>
#include <QTextBrowser>

namespace weft::ui {

// A few paragraphs that are written again when the theme changes. What it is given is never read as HTML.
class Article : public QTextBrowser {
    Q_OBJECT
public:
    struct Block {
        // Term is a short heading in front of its text. In a Diff, added and removed lines are coloured.
        enum class Kind : std::uint8_t { Title, Heading, Text, Term, Code, Diff, Link };
        Kind kind = Kind::Text;
        QString text;
        Mark tone = Mark::None;
        QString term;  // for a Link, what linkChosen() says
        QString aside; // a quieter line below a Term
    };

    Article();
    void setBlocks(QList<Block> blocks);

Q_SIGNALS:
    void linkChosen(const QString& target);

protected:
    void changeEvent(QEvent* event) override;

private:
    QString htmlOf(const Block& block) const;
    void render();

    QList<Block> m_blocks;
};

using Block = Article::Block;

} // namespace weft::ui
