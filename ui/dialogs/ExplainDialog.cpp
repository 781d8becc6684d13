#include "ui/dialogs/ExplainDialog.h"

#include "report/Explanation.h"
#include "ui/findings/LabLinks.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QSplitter>

namespace weft::ui {
namespace {

QList<Block> blocksOf(const Result<Explanation>& explanation) {
    if (!explanation)
        return {{Block::Kind::Text, sentence(explanation.error().text()), Mark::Muted}};
    QList<Block> blocks{{Block::Kind::Title, qs(explanation->name)},
                        {Block::Kind::Text, qs(nameOf(explanation->kind)), Mark::Muted},
                        {Block::Kind::Text, sentence(explanation->summary)}};
    for (const Explanation::Section& section : explanation->sections) {
        if (!section.title.empty())
            blocks.append({Block::Kind::Heading, qs(section.title)});
        blocks.append({section.verbatim ? Block::Kind::Code : Block::Kind::Text, qs(section.text)});
    }
    if (!explanation->labs.empty())
        blocks.append({Block::Kind::Heading, QObject::tr("Practise")});
    for (const LabLink& lab : explanation->labs)
        blocks.append(labLinkBlock(lab));
    return blocks;
}

} // namespace

ExplainDialog::ExplainDialog(QWidget* parent, Session& session)
    : QDialog(parent), m_search(named(new QLineEdit, "topicSearch", tr("Search"))),
      m_list(named(new TableView, "topics", tr("Topics"))),
      m_text(named(new Article, "explanation", tr("Explanation"))) {
    setObjectName("explainDialog");
    setWindowTitle(tr("Explain"));
    m_search->setPlaceholderText(tr("A variable, rule, profile or machine"));
    m_search->setClearButtonEnabled(true);
    m_list->setEmptyText(tr("Press Enter to look this name up."));
    auto* split = splitter(Qt::Horizontal, "explainSplitter",
                           widgetOf(column({padded(row({m_search}), em() / 2, em() / 2), rule(), m_list}, 0)), m_text);
    split->setSizes({3300, 6700});
    setLayout(column({split}));
    resize(60 * em(), 34 * em());

    connect(m_search, &QLineEdit::textChanged, this, &ExplainDialog::listTopics);
    connect(m_search, &QLineEdit::returnPressed, this, [this] { lookUp(m_search->text().trimmed()); });
    connect(m_list, &TableView::rowChosen, this,
            [this](int row) { lookUp(qs(m_list->table().rows[static_cast<std::size_t>(row)].cells.front())); });
    connect(m_text, &Article::linkChosen, this, [this, &session](const QString& target) {
        hide();
        session.openLab(labOfLink(target));
    });
    m_lister.run([] { return explainedTopics(); },
                 [this](const std::vector<Topic>& topics) {
                     for (const Topic& topic : topics)
                         m_topics.emplace_back(qs(topic.name), qs(topic.summary));
                     listTopics();
                 });
}

void ExplainDialog::explain(const QString& topic) {
    lookUp(topic);
    show();
    raise();
    activateWindow();
    m_search->setFocus();
}

void ExplainDialog::listTopics() {
    const QString wanted = m_search->text().trimmed();
    Table table{.columns = {{"Topic"}}};
    for (const auto& [name, summary] : m_topics)
        if (name.contains(wanted, Qt::CaseInsensitive) || summary.contains(wanted, Qt::CaseInsensitive))
            table.rows.push_back({{name.toStdString()}});
    m_list->setTable(std::move(table));
    m_list->horizontalHeader()->hide();
}

void ExplainDialog::lookUp(const QString& topic) {
    if (topic.isEmpty())
        m_text->setBlocks(
            {{Block::Kind::Text, tr("Choose a topic, or press F1 on a variable or a finding."), Mark::Muted}});
    else
        m_reader.run([name = topic.toStdString()] { return weft::explain(name); },
                     [this](const Result<Explanation>& explanation) { m_text->setBlocks(blocksOf(explanation)); });
}

} // namespace weft::ui
