#pragma once

#include "base/Files.h"
#include "ui/check/JobCheck.h"
#include "ui/check/TextForm.h"
#include "ui/session/Page.h"
#include "ui/widgets/Article.h"
#include "ui/widgets/CodeEditor.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/VersionBox.h"

#include <QComboBox>
#include <QString>

class QAction;
class QMenu;
class QMenuBar;

namespace weft::ui {

class FolderList;

// An editor whose text is checked as it is typed, beside what NCCL would choose under it. With a folder open, the
// verdict is on all of that, and the editor holds one of its files.
class CheckPage : public Page {
public:
    explicit CheckPage(Session& session);

    // Or a folder.
    void openFile(const QString& path);
    // From now on it holds one job, which a lab gives it and keeps.
    void keepToLab();

    void addMenu(QMenuBar& bar) override;
    bool showsFacts() const override { return true; }
    PageFindings findings() const override;
    void reveal(const Finding& finding) override;
    QAction* saveAction() const override { return m_save; }
    QString topic() const override { return m_editor->topicAtCursor(); }
    Names desk() const override;
    void restoreDesk(const Names& kept) override;
    void leave(const Then& then) override;

private:
    static constexpr std::size_t largestEditedJob = 4 * mebibyte;

    void listProfiles();
    CheckOptions chosenOptions() const;
    static Result<std::string> readBytes(const std::string& file);
    void read(const QString& path, const Then& then);
    void openFolder(const QString& path, const Then& then);
    void setFolder(const std::string& folder);
    // Line 0 stands for that of its worst finding.
    void showFileOfFolder(const std::string& file, int line);
    void load(const QString& path, const std::string& bytes);
    bool holds(const JobText& job) const;
    void take(const JobText& job);
    void setText(const std::string& bytes);
    std::string fileName() const;
    std::string bytes() const;
    void recheck();
    void ask(std::shared_ptr<const WholeCheck> known);
    void present(Result<JobCheck> checked);
    QString subject() const;
    void showHeadline();
    void showChoices();
    std::vector<Finding> fixable() const;
    void fix();
    void fixFromLog(const JobPtr& job, const std::vector<Finding>& findings);
    void offer(std::vector<Finding> fixable);
    std::vector<Finding> writable(const std::vector<Finding>& findings) const;
    void save(bool askName, const Then& then = {});

    QString m_path;
    QString m_name; // of a text that has no file
    TextForm m_form;
    std::string m_fileBytes; // as opened or saved
    std::string m_lastAsked;
    std::shared_ptr<const JobCheck> m_checked;
    std::string m_folder;
    bool m_isTurningToFile = false; // of the folder, whose verdict stays
    QString m_problem;
    bool m_isLab = false;
    bool m_isReplacingText = false;
    QWidget* m_fileTools = nullptr;
    QMenu* m_menu = nullptr;
    QAction* m_open;
    QAction* m_openFolder;
    QAction* m_save;
    QAction* m_fix;
    QAction* m_run;
    FolderList* m_files;
    Headline* m_headline = new Headline;
    VersionBox* m_version = named(new VersionBox, "checkNccl", tr("NCCL version"));
    VersionBox* m_ucx = named(new VersionBox(VersionBox::OfUcx()), "checkUcx", tr("UCX version"));
    QComboBox* m_ucxLoad = named(new QComboBox, "ucxCarries", tr("What UCX carries"));
    QWidget* m_ucxTools = nullptr;
    QComboBox* m_against = named(new QComboBox, "against");
    CodeEditor* m_editor = named(new CodeEditor, "jobEditor", tr("The job file"));
    Article* m_choices = named(new Article, "ncclChoices", tr("What the libraries will choose"));
    Worker m_loader{this};
    Worker m_lister{this};
    Worker m_checker{this};
};

} // namespace weft::ui
