#include "ui/check/CheckPage.h"

#include "base/Files.h"
#include "base/HostRange.h"
#include "jobfile/JobFile.h"
#include "predict/Traffic.h"
#include "predict/ucx/UcxLoad.h"
#include "profile/Profile.h"
#include "report/TrafficText.h"
#include "report/VerdictText.h"
#include "rules/Rules.h"
#include "tasks/Fix.h"
#include "ui/check/FixDialog.h"
#include "ui/check/FolderList.h"
#include "ui/findings/FindingBlocks.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QBoxLayout>
#include <QDialog>
#include <QFileInfo>
#include <QKeySequence>
#include <QMenu>
#include <QMenuBar>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSplitter>
#include <QTextCursor>
#include <QTextDocument>

namespace weft::ui {
namespace {

std::vector<Finding> markedInEditor(const Verdict& verdict) {
    std::vector<Finding> marked = verdict.findings;
    for (const Input& input : verdict.inputs)
        if (input.fate == Input::Fate::NotUnderstood)
            marked.push_back({.rule = rules::inputNotUnderstood.id(),
                              .severity = Severity::Note,
                              .message = "not understood: " + input.reason,
                              .where = input.where});
    return marked;
}

void addChoiceBlocks(QList<Block>& blocks, const std::vector<ChoiceGroup>& groups) {
    constexpr std::size_t mostGroups = 20;
    const auto addLines = [&blocks](const std::vector<ChoiceGroup::Line>& lines) {
        for (const ChoiceGroup::Line& line : lines)
            blocks.append({Block::Kind::Term, qs(line.value), line.mark, qs(line.title), qs(line.reason)});
    };
    for (const ChoiceGroup& group : std::span(groups).first(std::min(groups.size(), mostGroups))) {
        blocks.append({Block::Kind::Heading, QObject::tr("On %1").arg(qs(printable(foldHosts(group.nodes))))});
        addLines(group.lines);
        if (!group.ucxLines.empty())
            blocks.append({Block::Kind::Heading, QObject::tr("%1 there").arg(qs(group.ucxTitle))});
        addLines(group.ucxLines);
    }
    if (groups.size() > mostGroups)
        blocks.append(
            {Block::Kind::Text,
             QObject::tr("And %1 more groups of nodes; `weft predict` lists them all.").arg(groups.size() - mostGroups),
             Mark::Muted});
    if (groups.empty())
        blocks.append({Block::Kind::Text, QObject::tr("None of this job's nodes is in the snapshot."), Mark::Muted});
}

void addTrafficBlock(QList<Block>& blocks, const Verdict& verdict, const Job& job) {
    const auto traffic = std::ranges::find(verdict.traffic, titleOf(job), &Traffic::job);
    if (traffic != verdict.traffic.end() && !traffic->program.empty())
        blocks.append({Block::Kind::Term, qs(trafficText(*traffic)), Mark::None, QObject::tr("Traffic")});
}

QString whyNoJob(const JobCheck& check, const std::string& name) {
    const std::vector<Input>& files = check.whole->checked.files;
    const auto file = std::ranges::find(files, name, &Input::what);
    return file == files.end() ? QObject::tr("Choose a job's file.")
           : file->fate == Input::Fate::Judged
               ? QObject::tr("This file is judged with the jobs that use it.")
               : QObject::tr("No job was read from this file. ") + sentence(file->reason);
}

} // namespace

CheckPage::CheckPage(Session& session)
    : Page(session, "check", tr("Check")),
      m_open(makeAction(this, "openJob", tr("&Open job…"), tr("Ctrl+Shift+O"),
                        [this] {
                            if (const QString path = askFileToOpen(this, tr("Open a job file")); !path.isEmpty())
                                openFile(path);
                        })),
      m_openFolder(makeAction(this, "openJobFolder", tr("Open fol&der…"), {},
                              [this] {
                                  if (const QString path = askFolderToOpen(this, tr("Check a folder")); !path.isEmpty())
                                      openFile(path);
                              })),
      m_save(makeAction(this, "saveJob", tr("&Save job"), {}, [this] { save(false); })),
      m_fix(makeAction(this, "fixJob", tr("&Fix…"), tr("Ctrl+."), [this] { fix(); })),
      m_run(makeAction(this, "runJob", tr("&Run…"), {},
                       [this] {
                           this->session().runJob({qs(fileName()), bytes()},
                                                  !m_path.isEmpty() && bytes() == m_fileBytes, chosenOptions());
                       })),
      m_files(new FolderList) {
    m_against->addItem(tr("No profile"));
    m_against->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_against->setToolTip(tr("Also report where the job departs from this profile"));
    m_ucxLoad->addItem(tr("as the job shows"));
    for (const UcxLoad load : {UcxLoad::Nothing, UcxLoad::StartUp, UcxLoad::MpiData, UcxLoad::GpuMemory})
        m_ucxLoad->addItem(qs(std::string(describe(load))), qs(std::string(nameOf(load))));
    m_ucxLoad->setToolTip(tr("TCP is enough for the start-up, and a fault for data"));
    m_ucxTools = widgetOf(column({rule(), padded(row({captionFor(tr("UC&X"), m_ucx), m_ucx,
                                                      captionFor(tr("carrie&s"), m_ucxLoad), m_ucxLoad, Stretch{}}),
                                                 em(), em() / 3)},
                                 0));
    auto* split = splitter(Qt::Horizontal, "checkSplitter", m_editor, widgetOf(column({m_choices, m_ucxTools}, 0)));
    split->setSizes({7000, 3000});
    auto* body = splitter(Qt::Horizontal, "folderSplitter", m_files, split);
    body->setSizes({2400, 7600});
    setFolder({});
    m_fileTools = widgetOf(row({captionFor(tr("NCC&L"), m_version), m_version, captionFor(tr("Aga&inst"), m_against),
                                m_against, buttonFor(m_open, tr("Open…")), buttonFor(m_openFolder, tr("Folder…")),
                                buttonFor(m_save, tr("Save")), buttonFor(m_run, tr("Run…"))}));
    auto* header = row({m_headline, m_fileTools, buttonFor(m_fix, {}, Emphasis::Main)});
    setLayout(column({padded(header), rule(), body}, 0));
    setFocusProxy(m_editor);

    // Highlighting also counts as a change of the document, and needs no new check.
    connect(m_editor->document(), &QTextDocument::contentsChanged, this, [this] {
        if (!m_isReplacingText && bytes() != m_lastAsked)
            recheck();
    });
    connect(m_files, &FolderList::fileChosen, this,
            [this](const QString& path) { showFileOfFolder(path.toStdString(), 0); });
    connect(m_editor, &CodeEditor::modificationChanged, this, &CheckPage::showHeadline);
    for (const QComboBox* box : std::initializer_list<QComboBox*>{m_version, m_ucx, m_ucxLoad, m_against})
        connect(box, &QComboBox::currentIndexChanged, this, &CheckPage::recheck);
    connect(&session, &Session::clusterChanged, this, &CheckPage::recheck);
    connect(&session, &Session::checkWanted, this, [this](const JobText& job, const Then& then) {
        const auto proceed = [this, job, then] {
            take(job);
            if (then)
                then();
        };
        if (holds(job))
            proceed();
        else
            leave(proceed);
    });
    connect(&session, &Session::fixesWanted, this, &CheckPage::fixFromLog);
    listProfiles();
    recheck();
}

void CheckPage::listProfiles() {
    m_lister.run([] { return allProfiles(); },
                 [this](const Result<std::vector<Profile>>& profiles) {
                     if (!profiles)
                         return session().complain(profiles.error());
                     for (const Profile& profile : *profiles)
                         m_against->addItem(qs(profile.id), qs(profile.id));
                 });
}

void CheckPage::addMenu(QMenuBar& bar) {
    QMenu* menu = m_menu = bar.addMenu(tr("&Job"));
    menu->addAction(
        makeAction(this, "newJob", tr("&New job"), QKeySequence::New, [this] { leave([this] { load({}, {}); }); }));
    menu->addActions({m_open, m_openFolder, m_save});
    menu->addAction(makeAction(this, "saveJobAs", tr("Save job &as…"), {}, [this] { save(true); }));
    menu->addSeparator();
    menu->addActions({m_fix, m_run});
}

void CheckPage::keepToLab() {
    m_isLab = true;
    m_fileTools->hide();
    m_ucxTools->hide();
    m_run->setVisible(false);
    for (QAction* action : m_menu->actions())
        if (action != m_fix)
            action->setEnabled(false);
}

void CheckPage::load(const QString& path, const std::string& bytes) {
    if (!m_isTurningToFile)
        setFolder({});
    m_path = path;
    m_name.clear();
    setText(bytes);
}

bool CheckPage::holds(const JobText& job) const { return job.name == qs(fileName()) && job.text == bytes(); }

void CheckPage::take(const JobText& job) {
    m_version->setVersion(job.nccl);
    if (holds(job))
        return;
    setFolder({});
    m_path.clear();
    m_name = job.name;
    m_against->setCurrentIndex(0);
    setText(job.text);
}

void CheckPage::setText(const std::string& bytes) {
    m_fileBytes = bytes;
    m_form = TextForm::of(bytes);
    m_editor->setFindings({}, {}, {});
    {
        // Qt tells of the change while it has set the document's cursors aside, so no mark may be dropped then.
        const QScopedValueRollback quiet(m_isReplacingText, true);
        m_editor->setPlainText(TextForm::textOf(bytes));
    }
    m_editor->document()->setModified(false);
    if (m_form.bytesOf(*m_editor->document()) != bytes)
        session().tell(Mark::Warning,
                       tr("This file mixes line ends or is not all UTF-8. If you edit it, saving will even that out."));
    recheck();
}

std::string CheckPage::fileName() const {
    const QString& name = m_path.isEmpty() ? m_name : m_path;
    return name.isEmpty() ? "job" : name.toStdString();
}

std::string CheckPage::bytes() const {
    return m_editor->document()->isModified() ? m_form.bytesOf(*m_editor->document()) : m_fileBytes;
}

void CheckPage::recheck() {
    if (!m_isTurningToFile)
        ask(nullptr);
}

CheckOptions CheckPage::chosenOptions() const {
    return {.nccl = m_version->version(),
            .ucx = m_ucx->version(),
            .ucxLoad = parseUcxLoad(m_ucxLoad->currentData().toString().toStdString()).value(),
            .against = m_against->currentData().toString().toStdString()};
}

void CheckPage::ask(std::shared_ptr<const WholeCheck> known) {
    m_lastAsked = bytes();
    session().setJobText({qs(fileName()), m_lastAsked, m_version->version()});
    if (trim(m_lastAsked).empty() && m_folder.empty()) {
        m_checker.abandon();
        return present(fail(""));
    }
    const CheckQuestion question{.assessment = session().assessment(),
                                 .options = chosenOptions(),
                                 .folder = m_folder,
                                 .file = fileName(),
                                 .bytes = m_lastAsked,
                                 .isOnDisk = !m_path.isEmpty() && !m_isLab,
                                 .isModified = m_editor->document()->isModified(),
                                 .isWeftsOwn = m_path.isEmpty() && !m_name.isEmpty()};
    const std::chrono::milliseconds pause(known ? 0 : 200);
    m_checker.run([question, known = std::move(known)](
                      const std::stop_token& stop) { return answerCheck(question, known, stop); },
                  [this](Result<JobCheck> checked) { present(std::move(checked)); }, pause);
}

void CheckPage::present(Result<JobCheck> checked) {
    if (session().holdsBack())
        checked = std::move(checked).map(withoutJudgement);
    m_problem = checked ? QString() : sentence(checked.error().text());
    if (checked) {
        m_checked = std::make_shared<const JobCheck>(std::move(*checked));
        m_editor->setFindings(markedInEditor(m_checked->verdict()), fileName(), m_checked->bytes);
    } else {
        m_checked.reset();
        const Error& error = checked.error();
        m_editor->setFindings(
            {{.severity = Severity::Error, .message = error.message, .where = {error.file, error.line}}}, fileName(),
            {});
    }
    session().setJob(JobSource::Check,
                     m_checked && !m_checked->jobs.empty() ? JobPtr(m_checked, &m_checked->jobs.front()) : nullptr);
    const std::size_t fixes = fixable().size();
    m_fix->setEnabled(fixes > 0);
    m_fix->setStatusTip(fixes > 0               ? tr("Preview the fixes for %1").arg(qs(counted(fixes, "finding")))
                        : session().holdsBack() ? tr("Fixes wait until you have named the cause")
                        : m_checked && m_checked->whole->withoutNodes
                            ? qs(inventedFixesAreLeft)
                            : tr("No finding has a fix that Weft can write into this file"));
    showHeadline();
    showChoices();
    Q_EMIT findingsChanged();
    if (m_folder.empty())
        return;
    m_files->present(m_checked ? std::shared_ptr<const CheckedPaths>(m_checked->whole, &m_checked->whole->checked)
                               : nullptr,
                     m_folder);
    if (m_path.isEmpty() && !m_loader.isBusy())
        showFileOfFolder(m_files->worstFile(), 0);
}

void CheckPage::showHeadline() {
    const QString file = subject();
    if (m_checked && session().holdsBack())
        m_headline->set(Mark::None, tr("Findings wait until you have named the cause."), file);
    else if (m_checked)
        m_headline->set(markOf(m_checked->verdict()),
                        sentence(withinFolder(verdictSummary(m_checked->verdict()), &m_checked->whole->ofFolder)),
                        file);
    else if (m_problem.isEmpty() && !m_folder.empty())
        m_headline->set(Mark::None, tr("Checking the folder…"), file);
    else if (m_problem.isEmpty())
        m_headline->set(Mark::None, tr("Check a job before it runs."),
                        tr("Findings appear on their lines as you type. Nothing is ever run."));
    else
        m_headline->set(Mark::Error,
                        m_folder.empty() ? tr("The job cannot be read.") : tr("The folder cannot be checked."),
                        m_problem);
}

void CheckPage::showChoices() {
    QList<Block> blocks{{Block::Kind::Title, tr("What the libraries will choose")}};
    if (m_checked && m_checked->jobs.empty())
        blocks.append({Block::Kind::Text, whyNoJob(*m_checked, fileName()), Mark::Muted});
    else if (!session().assessment() && !(m_checked && m_checked->whole->projectsCluster))
        blocks.append({Block::Kind::Text,
                       tr("That depends on the nodes. Connect to them, open a snapshot or paste their tool "
                          "output, and the job is checked against them too."),
                       Mark::Muted});
    else if (!m_checked)
        blocks.append(
            {Block::Kind::Text, tr("The network, bootstrap interface, ports and GIDs on each node."), Mark::Muted});
    for (std::size_t i = 0; m_checked && i < m_checked->jobs.size(); ++i) {
        const Job& job = m_checked->jobs[i];
        const bool hasChoices = i < m_checked->choices.size();
        if (!job.name.empty())
            blocks.append({Block::Kind::Heading, qs(quote(job.name))});
        addTrafficBlock(blocks, m_checked->verdict(), job);
        if (!hasChoices)
            continue;
        blocks.append({Block::Kind::Text,
                       job.nccl ? tr("NCCL %1").arg(qs(job.nccl->text()))
                                : tr("Assuming NCCL %1").arg(qs(newestKnownNccl.text())),
                       Mark::Muted});
        addChoiceBlocks(blocks, m_checked->choices[i]);
    }
    const int scroll = m_choices->verticalScrollBar()->value();
    m_choices->setBlocks(std::move(blocks));
    m_choices->verticalScrollBar()->setValue(scroll);
}

PageFindings CheckPage::findings() const {
    if (!m_checked)
        return {.status = m_problem};
    const auto& whole = m_checked->whole;
    return {{whole, &whole->checked.verdict},
            m_folder.empty() && !m_checked->jobs.empty() ? JobPtr(m_checked, &m_checked->jobs.front())
                                                         : JobPtr(whole, &whole->ofFolder)};
}

void CheckPage::reveal(const Finding& finding) {
    Page::reveal(finding);
    if (finding.where.file == fileName())
        m_editor->goToLine(finding.where.line);
    else if (!m_folder.empty())
        showFileOfFolder(finding.where.file, finding.where.line);
}

// A file that the job sources is not in the editor, and is left alone.
std::vector<Finding> CheckPage::writable(const std::vector<Finding>& findings) const {
    std::vector<Finding> found;
    std::ranges::copy_if(findings, std::back_inserter(found), [this](const Finding& finding) {
        return finding.fix && !finding.fix->edits.empty() &&
               std::ranges::all_of(finding.fix->edits,
                                   [this](const Edit& edit) { return edit.where.file == fileName(); });
    });
    return found;
}

std::vector<Finding> CheckPage::fixable() const {
    if (!m_checked)
        return {};
    const auto& trusted = m_checked->whole->withoutNodes;
    return writable((trusted ? *trusted : m_checked->verdict()).findings);
}

void CheckPage::fix() {
    session().showPage(objectName());
    if (m_checked && m_checked->bytes == bytes()) // or the edits are for an older text
        offer(fixable());
}

void CheckPage::fixFromLog(const JobPtr& job, const std::vector<Finding>& findings) {
    const auto proceed = [this, findings] {
        session().showPage(objectName());
        Verdict verdict{.findings = findings};
        for (Finding& finding : verdict.findings)
            finding.fix->edits.clear();
        if (const auto jobs = readJobs(bytes(), fileName()))
            attachEdits(jobs->front(), verdict);
        if (auto found = writable(verdict.findings); !found.empty())
            return offer(std::move(found));
        session().tell(Mark::Warning, tr("Weft cannot write this fix into the job, or the job has it already. %1")
                                          .arg(sentence(findings.front().fix->text)));
    };
    const JobText text = job ? JobText{qs(job->file), job->texts.at(job->file), job->nccl} : JobText();
    if (!job || m_isLab || holds(text))
        return proceed();
    leave([this, text, proceed] {
        if (readFile(text.name.toStdString(), largestEditedJob).value_or("") == text.text)
            load(text.name, text.text);
        else
            take(text);
        proceed();
    });
}

void CheckPage::offer(std::vector<Finding> fixable) {
    auto* dialog = new FixDialog(this, {{fileName(), bytes()}}, std::move(fixable));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        const std::string& fixed = dialog->fixed().texts.at(fileName());
        const int line = m_editor->currentLine();
        m_form = TextForm::of(fixed);
        m_editor->setFindings({}, {}, {});
        QTextCursor all(m_editor->document());
        all.select(QTextCursor::Document);
        all.insertText(TextForm::textOf(fixed));
        m_editor->goToLine(line);
        recheck();
    });
    dialog->open();
}

} // namespace weft::ui
