#include "ui/check/FixDialog.h"

#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>

namespace weft::ui {

FixDialog::FixDialog(QWidget* parent, std::map<std::string, std::string> texts, std::vector<Finding> fixable)
    : QDialog(parent), m_texts(std::move(texts)), m_fixable(std::move(fixable)),
      m_diff(named(new Article, "fixDiff", tr("What would change"))),
      m_apply(button(tr("Apply"), "applyFixes", Emphasis::Main)) {
    setObjectName("fixDialog");
    setWindowTitle(tr("Fix the job"));
    auto* list = padded(column({}, em()), em(), em());
    for (const Finding& finding : m_fixable) {
        auto* take = m_taken.emplace_back(named(new QCheckBox, ("fix-" + finding.rule).c_str(), qs(finding.fix->text)));
        take->setChecked(true);
        connect(take, &QCheckBox::toggled, this, &FixDialog::preview);
        auto* words =
            column({new Label(sentence(finding.fix->text)), new Label(sentence(finding.message), Mark::Muted)}, 2);
        if (!finding.fix->safe)
            words->addWidget(new Label(tr("Review this one: it changes what the job does."), Mark::Warning));
        auto* entry = row({take, words});
        entry->setAlignment(take, Qt::AlignTop);
        entry->setStretchFactor(words, 1);
        list->addLayout(entry);
    }
    list->addStretch();
    auto* split = splitter(Qt::Horizontal, "fixSplitter", scrolling(list), m_diff);
    split->setSizes({4000, 6000});
    QPushButton* cancel = button(tr("Cancel"), "cancel");
    auto* note = new Label(tr("Only the editor changes. Undo takes it back."), Mark::Muted);
    auto* footer = padded(row({note, cancel, m_apply}));
    footer->setStretchFactor(note, 1);
    setLayout(column({split, rule(), footer}, 0));
    resize(70 * em(), 34 * em());
    m_apply->setDefault(true);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_apply, &QPushButton::clicked, this, &QDialog::accept);
    preview();
}

void FixDialog::preview() {
    std::vector<Finding> taken;
    for (std::size_t i = 0; i < m_fixable.size(); ++i)
        if (m_taken[i]->isChecked())
            taken.push_back(m_fixable[i]);
    m_fixed = applyFixes(m_texts, taken, FixScope::All);
    QList<Block> blocks{{Block::Kind::Diff, qs(m_fixed.diff)}};
    for (const Finding& left : m_fixed.left)
        blocks.append({Block::Kind::Term, qs(left.fix->text), Mark::None, tr("Left"),
                       tr("It overlaps another fix. Apply these, then look again.")});
    m_diff->setBlocks(std::move(blocks));
    m_apply->setEnabled(!m_fixed.texts.empty());
}

} // namespace weft::ui
