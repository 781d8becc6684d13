#include "ui/findings/FindingsPane.h"

#include "base/HostRange.h"
#include "report/NotUnderstood.h"
#include "report/VerdictText.h"
#include "rules/Rules.h"
#include "ui/findings/FindingBlocks.h"
#include "ui/findings/LabLinks.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QSplitter>
#include <QToolButton>

namespace weft::ui {
namespace {

std::string nodesCell(const Names& nodes) {
    const std::string range = printable(foldHosts(nodes));
    constexpr std::size_t longest = 28;
    if (range.size() > longest)
        return counted(nodes.size(), "node");
    return nodes.size() > 1 ? range + " (" + std::to_string(nodes.size()) + ")" : range;
}

std::string placeCell(const Finding& finding, const Job* job) {
    if (!finding.where)
        return job && job->file.ends_with('/') ? printable(finding.where.file) : nodesCell(finding.nodes);
    const bool isOwnFile = job && finding.where.file == job->file;
    return (isOwnFile ? "line " : printable(finding.where.file) + ":") + std::to_string(finding.where.line);
}

std::optional<LabLink> labOf(const Finding& finding) {
    Names rules = finding.consequences;
    rules.insert(rules.begin(), finding.rule);
    for (const std::string& id : rules)
        if (const auto labs = labsForRule(id); !labs.empty())
            return labs.front();
    return std::nullopt;
}

QList<Block> blocksOf(const Finding& finding, const Job* job) {
    QList<Block> blocks{{Block::Kind::Heading, sentence(finding.message), markOf(finding.severity)}};
    blocks.append(findingTerms(finding, job));
    blocks.append({Block::Kind::Link, QObject::tr("Explain %1 (F1)").arg(qs(finding.rule)), {}, qs(finding.rule)});
    if (const auto lab = labOf(finding))
        blocks.append(labLinkBlock(*lab));
    return blocks;
}

} // namespace

FindingsPane::FindingsPane()
    : m_toggle(named(new QToolButton, "findingsToggle")), m_icon(new MarkIcon(em())),
      m_summary(named(new Label, "findingsSummary")),
      m_filter(named(new QLineEdit, "findingsFilter", tr("Filter findings"))),
      m_list(named(new TableView(0), "findingsList", tr("Findings"))),
      m_detail(named(new Article, "findingDetail", tr("Details of the finding"))),
      m_body(splitter(Qt::Horizontal, "findingsSplitter", m_list, m_detail)) {
    m_toggle->setFont(headingFont(font()));
    m_toggle->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_toggle->setAutoRaise(true);
    m_filter->setPlaceholderText(tr("Filter findings"));
    m_filter->setClearButtonEnabled(true);
    m_filter->setFixedWidth(14 * em());
    m_list->setSelectionMode(QAbstractItemView::SingleSelection);
    m_body->setSizes({6000, 4000});
    auto* header = padded(row({m_toggle, m_icon, m_summary, m_filter}), em() / 2, em() / 4);
    header->setStretchFactor(m_summary, 1);
    setLayout(column({header, rule(), m_body}, 0));

    connect(m_toggle, &QToolButton::clicked, this, [this] { Q_EMIT toggled(!isOpen()); });
    connect(m_filter, &QLineEdit::textChanged, this, &FindingsPane::fillList);
    connect(m_detail, &Article::linkChosen, this, [this](const QString& target) {
        if (const QString lab = labOfLink(target); lab.isEmpty())
            Q_EMIT explanationWanted(target);
        else
            Q_EMIT labWanted(lab);
    });
    const auto lead = [this] {
        describe();
        if (const Entry* entry = chosen(); entry && entry->finding)
            Q_EMIT findingChosen(Finding(*entry->finding));
        else if (entry && entry->where)
            Q_EMIT findingChosen(Finding{.where = entry->where});
    };
    connect(m_list, &TableView::rowChosen, this, lead);
    connect(m_list, &TableView::clicked, this, lead);
    connect(m_list, &TableView::activated, this, [this] {
        if (const Entry* entry = chosen(); entry && entry->finding)
            Q_EMIT findingActivated(Finding(*entry->finding));
    });
}

void FindingsPane::present(PageFindings findings) {
    const bool isNew = findings.verdict != m_findings.verdict || findings.status != m_findings.status;
    setHidden(!findings.verdict && findings.status.isEmpty());
    m_toggle->setText(!findings.title.isEmpty() ? findings.title
                      : findings.isOnHardware   ? tr("Hardware findings")
                                                : tr("Findings"));
    m_findings = std::move(findings);
    if (isNew)
        fillList();
}

void FindingsPane::setOpen(bool open) {
    m_body->setVisible(open);
    m_filter->setVisible(open);
    m_toggle->setIcon(icon(open ? "expanded" : "collapsed"));
    setMaximumHeight(open ? QWIDGETSIZE_MAX : m_toggle->sizeHint().height() + em() / 2 + 1);
}

void FindingsPane::step(int by) {
    const auto count = static_cast<int>(
        std::ranges::count_if(m_entries, [](const Entry& entry) { return entry.finding || entry.where; }));
    if (count == 0)
        return;
    // The first step leads to the row that is already chosen.
    const int row = m_list->hasFocus() ? (std::min(m_list->chosenRow(), count) + by + count) % count
                                       : std::clamp(m_list->chosenRow(), 0, count - 1);
    m_list->chooseRow(row);
    m_list->setFocus();
    Q_EMIT m_list->rowChosen(row);
}

QString FindingsPane::topic() const { return chosen() ? qs(chosen()->rules.front()) : QString(); }

std::vector<FindingsPane::Entry> FindingsPane::entriesOf(const Verdict& verdict, const Job* job) {
    std::vector<Entry> entries;
    for (const Finding& finding : verdict.findings)
        entries.push_back(
            {{{finding.message, placeCell(finding, job)}, markOf(finding.severity)}, &finding, {finding.rule}});
    for (const Input& part : notUnderstood(verdict.inputs))
        entries.push_back(
            {{{"not understood: " + part.what + ": " + printable(part.reason), placeCell({.where = part.where}, job)},
              Mark::Unknown},
             nullptr,
             {rules::inputNotUnderstood.id()},
             part.where});
    for (const Finding& finding : verdict.suppressed)
        entries.push_back(
            {{{"suppressed: " + finding.message, placeCell(finding, job)}, Mark::Muted}, &finding, {finding.rule}});
    for (const Unchecked& unchecked : verdict.unchecked) {
        const Names cells{"not checked: " + unchecked.reason, nodesCell(unchecked.nodes)};
        auto alike = std::ranges::find_if(entries, [&](const Entry& entry) { return entry.row.cells == cells; });
        (alike == entries.end() ? entries.emplace_back(Entry{{cells, Mark::Unknown}}) : *alike)
            .rules.push_back(unchecked.rule);
    }
    for (Entry& entry : entries)
        for (std::string& cell : entry.row.cells)
            cell = withinFolder(cell, job);
    return entries;
}

const FindingsPane::Entry* FindingsPane::chosen() const {
    const int row = m_list->chosenRow();
    return row >= 0 && row < std::ssize(m_entries) ? &m_entries[static_cast<std::size_t>(row)] : nullptr;
}

void FindingsPane::fillList() {
    const Names before = chosen() ? chosen()->row.cells : Names();
    const Verdict* verdict = m_findings.verdict.get();
    m_entries = verdict ? entriesOf(*verdict, m_findings.job.get()) : std::vector<Entry>();
    const std::size_t hidden = std::erase_if(m_entries, [wanted = m_filter->text().trimmed()](const Entry& entry) {
        const std::string nodes = entry.finding ? join(entry.finding->nodes, " ") : "";
        return !qs(join(entry.row.cells, " ") + join(entry.rules, " ") + nodes).contains(wanted, Qt::CaseInsensitive);
    });
    Table table{.columns = {{"Finding"}, {"Where"}}};
    int keep = 0;
    for (const Entry& entry : m_entries) {
        keep = entry.row.cells == before ? static_cast<int>(table.rows.size()) : keep;
        table.rows.push_back(entry.row);
    }
    m_list->setTable(std::move(table));
    m_list->horizontalHeader()->hide();
    m_list->chooseRow(keep);

    const QString summary =
        verdict ? sentence(withinFolder(verdictSummary(*verdict), m_findings.job.get())) : m_findings.status;
    const QString filtered = hidden > 0 ? tr("The filter hides %1.").arg(hidden) : QString();
    m_icon->setMark(verdict ? markOf(*verdict) : Mark::None);
    m_summary->setWords(summary + u' ' + filtered);
    m_list->setEmptyText(hidden > 0 ? filtered : summary);
    describe();
}

void FindingsPane::describe() {
    QList<Block> blocks;
    if (const Entry* entry = chosen(); entry && entry->finding) {
        blocks = blocksOf(*entry->finding, m_findings.job.get());
    } else if (entry) {
        blocks.append({Block::Kind::Heading, sentence(entry->row.cells.front())});
        for (const std::string& rule : entry->rules)
            blocks.append({Block::Kind::Link, qs(rule), {}, qs(rule)});
    }
    if (m_findings.verdict)
        for (const std::string& assumption : m_findings.verdict->assumptions)
            blocks.append({Block::Kind::Term, qs(assumption), Mark::Muted, tr("Assumed")});
    m_detail->setBlocks(std::move(blocks));
}

} // namespace weft::ui
