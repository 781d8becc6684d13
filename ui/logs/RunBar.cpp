#include "ui/logs/RunBar.h"

#include "ui/connect/LoginQuestions.h"
#include "ui/logs/RunDialog.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPlainTextEdit>
#include <QPushButton>

namespace weft::ui {

RunBar::RunBar(Session& session, Hooks hooks)
    : m_session(session), m_hooks(std::move(hooks)), m_choice(named(new QComboBox, "runChoice", tr("Job runs"))),
      m_icon(new MarkIcon(em())), m_state(named(new Label, "runState")),
      m_follow(makeAction(this, "followJob", tr("Follow the &job again"), {}, [this] { chosen()->follow(); })),
      m_cancel(makeAction(this, "cancelJob", tr("Cancel the jo&b…"), {}, [this] { chosen()->askToCancel(); })),
      m_followButton(buttonFor(m_follow, tr("Follow again"))), m_cancelButton(buttonFor(m_cancel, tr("Cancel job…"))),
      m_tail(named(new QPlainTextEdit, "runTail", tr("The job's output"))) {
    constexpr int mostLines = 2000;
    m_choice->setPlaceholderText(tr("Job runs"));
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_tail->setReadOnly(true);
    m_tail->setTabChangesFocus(true);
    m_tail->setFrameShape(QFrame::NoFrame);
    m_tail->setFont(codeFont(font()));
    m_tail->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_tail->setMaximumBlockCount(mostLines);
    m_tail->setPlaceholderText(tr("No output."));
    m_tail->document()->setDocumentMargin(em() * 0.75);
    auto* bar = row({m_choice, m_icon, m_state, m_followButton, m_cancelButton});
    bar->setStretchFactor(m_state, 1);
    setLayout(column({padded(bar, em(), em() / 2), rule()}, 0));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);

    connect(m_choice, &QComboBox::activated, this, &RunBar::showChosen);
    connect(&session, &Session::runWanted, this, &RunBar::check);
    connect(&session, &Session::clusterReplaced, this, &RunBar::takeKeptRuns);
    connect(&session, &Session::polled, this, &RunBar::takeKeptRuns);
    present();
}

FollowedRun* RunBar::chosen() const {
    return m_choice->currentIndex() < 0 ? nullptr : m_runs.at(static_cast<std::size_t>(m_choice->currentIndex()));
}

Badge RunBar::badge() const {
    const auto followed = std::ranges::count_if(m_runs, &FollowedRun::isFollowed);
    return followed > 0 ? Badge{Mark::None, QString::number(followed)}
                        : Badge{m_runs.empty() ? Mark::None : m_runs.front()->mark()};
}

void RunBar::chooseNone() {
    m_choice->setCurrentIndex(-1);
    present();
}

void RunBar::check(const NamedText& job, bool isOnDisk, const CheckOptions& options) {
    if (m_submitter.isBusy())
        return m_session.tell(Mark::Warning, tr("A job is being submitted."));
    m_checker.run(
        [given = run::Submission{job.name.toStdString(), job.text, isOnDisk}, nodes = m_session.assessment(),
         ways = m_session.held().ways, options] {
            CheckOptions onNodes = options;
            onNodes.cluster = clusterOf(nodes);
            return checkRun(given, onNodes, ways);
        },
        [this](Result<CheckedRun> checked) {
            if (!checked)
                return m_session.complain(checked.error());
            askToRun(window(), std::move(*checked), clusterOf(m_session.assessment()),
                     [this](const CheckedRun& agreed) { submit(agreed); });
        });
}

void RunBar::submit(const CheckedRun& checked) {
    const auto connection = std::make_shared<run::Connection>(checked.submission.access, std::stop_token(), Prompts());
    const auto work = [this, job = checked, connection, source = fullSource(m_session.source()).toStdString(),
                       saved = m_session.held().saved](const std::stop_token& stop) mutable {
        connection->heed(stop, dialogPrompts(this, stop));
        return run::queueOf(job.scheduler).prepare(job.submission, *connection).and_then([&](Names notes) {
            return submitRun(job, source, saved ? &*saved : nullptr, *connection).map([&notes](Submitted done) {
                if (!done.receipt.words.empty())
                    notes.insert(notes.begin(), done.receipt.words);
                done.receipt.words = join(notes, "\n");
                return done;
            });
        });
    };
    m_submitter.run(work, [this, connection, jobs = checked.jobs](const Result<Submitted>& done) {
        if (!done)
            return m_session.complain(done.error());
        if (!done->receipt.isTaken)
            return m_session.tell(Mark::Error, tr("The scheduler refused the job.\n%1").arg(qs(done->receipt.words)));
        choose(add(new FollowedRun(m_session, this, done->run, connection, jobs)));
        m_session.showPage(QStringLiteral("logs"));
        if (done->receipt.words.empty())
            m_session.tell(Mark::Good, tr("Submitted job %1.").arg(qs(printable(done->run.id))));
        else
            m_session.tell(Mark::Warning, sentence(done->receipt.words));
    });
    m_session.tell(Mark::None, tr("Submitting…"));
}

// The command line may add one at any time.
void RunBar::takeKeptRuns() {
    if (m_session.source().isEmpty() || m_submitter.isBusy())
        return;
    for (const std::filesystem::path& folder : jobFoldersOf(m_session.saved())) {
        auto kept = m_folders.contains(folder) ? fail("taken") : run::loadRun(folder);
        if (!kept)
            continue;
        m_folders.insert(folder);
        if (!m_session.saved() && qs(kept->cluster) != fullSource(m_session.source()))
            continue;
        FollowedRun* added = add(new FollowedRun(m_session, this, std::move(*kept)));
        if (added->isFollowed() && !isVisible())
            choose(added);
    }
}

FollowedRun* RunBar::add(FollowedRun* added) {
    const run::JobRun& record = added->record();
    const int before = m_choice->currentIndex();
    m_folders.insert(record.folder);
    m_runs.insert(m_runs.begin(), added);
    m_choice->insertItem(0, qs(printable(record.id)) + QStringLiteral("  ") + qs(printable(baseName(record.file))));
    m_choice->setCurrentIndex(before < 0 ? -1 : before + 1);
    const auto changed = [this, added] {
        if (added == chosen() && m_showsTail && added->hasVerdict())
            return showChosen();
        present();
    };
    const auto printed = [this, added](const QString& lines) {
        if (added == chosen())
            m_tail->appendPlainText(lines.chopped(1));
    };
    added->setHooks({changed, printed});
    if (!added->hasVerdict())
        added->follow();
    present();
    return added;
}

void RunBar::choose(FollowedRun* wanted) {
    m_choice->setCurrentIndex(static_cast<int>(std::ranges::find(m_runs, wanted) - m_runs.begin()));
    showChosen();
}

void RunBar::showChosen() {
    const FollowedRun& shown = *chosen();
    const Names files = shown.hasVerdict() ? shown.record().logs() : Names();
    m_showsTail = files.empty();
    m_tail->setPlainText(shown.tail().trimmed());
    m_tail->moveCursor(QTextCursor::End);
    m_tail->moveCursor(QTextCursor::StartOfLine);
    m_hooks.show(files);
    present();
}

void RunBar::present() {
    const FollowedRun* shown = chosen();
    const bool isOpen = shown && !shown->record().hasEnded();
    m_icon->setMark(shown ? shown->mark() : Mark::None);
    m_state->setWords(shown ? shown->words() : QString());
    m_cancel->setEnabled(isOpen);
    m_follow->setEnabled(isOpen && !shown->isFollowed());
    m_cancelButton->setVisible(m_cancel->isEnabled());
    m_followButton->setVisible(m_follow->isEnabled());
    setHidden(m_runs.empty());
    m_hooks.changed();
}

} // namespace weft::ui
