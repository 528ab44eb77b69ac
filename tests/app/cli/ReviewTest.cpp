#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/data/images/ImageFiles.h"
#include "core/fuzzing/review/Audit.h"
#include "core/fuzzing/review/CaseExport.h"
#include "core/metrics/Proportion.h"
#include "tests/app/Cli.h"
#include "tests/app/MadeUpCampaign.h"

#include <numeric>
#include <set>

using namespace latentlens;
using namespace latentlens::test;

namespace {

/// A project with 120 made-up cases, and nothing else.
struct Reviewed
{
    Words words(const Words &more) const { return Words{"review", "--project", folder / "p"} + more; }
    QJsonValue operator()(const Words &more = {}) const { return cliJson(words(more)); }
    int count(const Words &more) const { return (*this)(more)["count"].toInt(); }

    ScratchFolder folder;
    std::shared_ptr<Project> project = Project::openOrCreate(folder / "p");
    Campaign campaign = makeUpCampaign(*project, "night", 120);
};

std::vector<int> firstNumbers(int count)
{
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

} // namespace

class ReviewTest : public QObject
{
    Q_OBJECT

private slots:
    /// Newcombe (1998), Two-sided confidence intervals for the single proportion, method 3.
    void wilsonsIntervalIsThePublishedOne()
    {
        for (const auto &[hits, trials, lower, upper] : {std::tuple(81, 263, 0.2553, 0.3662),
                                                         {15, 148, 0.0624, 0.1605},
                                                         {0, 20, 0.0, 0.1611},
                                                         {1, 29, 0.0061, 0.1718}}) {
            VERIFY_NEAR(wilsonInterval(hits, trials).lower, lower, 5e-5);
            VERIFY_NEAR(wilsonInterval(hits, trials).upper, upper, 5e-5);
        }
    }

    void aRunThatCannotWriteItsFilesChangesNothing()
    {
        const Reviewed review;
        VERIFY_CONTAINS(refusal(review.words({"--audit", "5", "--pictures", review.folder.path()})),
                        "not an empty folder");
        QVERIFY(review()["audit"].isNull());
        QCOMPARE(cli(review.words({"--judge", "real", "--out", review.folder / "absent/cases.csv"})).status,
                 2);
        QCOMPARE(review.count({"--verdict", "real"}), 0);
    }

    void anAuditSaysWhatItDoesNotCover()
    {
        const AuditSample sample = drawAudit(firstNumbers(100), 10, 0, "All cases");
        VERIFY_CONTAINS(describeAudit(sample, std::vector<Judgement>(130)),
                        "does not cover the 30 found since");
        QVERIFY(!describeAudit(sample, std::vector<Judgement>(100)).contains("cover"));
    }

    void theAuditsIntervalHoldsTheTrueShare()
    {
        // The real failures come first, so a draw that favoured early cases would show.
        std::vector<Judgement> truth(2000, {CaseVerdict::InvalidImage, Seen::Singly});
        std::fill_n(truth.begin(), 1400, Judgement{CaseVerdict::RealFailure, Seen::Singly});
        const std::vector all = firstNumbers(2000);
        int held = 0;
        for (int seed = 0; seed < 1000; ++seed) {
            const AuditEstimate estimate = estimateAudit(drawAudit(all, 100, seed, {}), truth);
            held += estimate.lower <= 0.7 && 0.7 <= estimate.upper ? 1 : 0;
        }
        QVERIFY2(held >= 925 && held <= 975, std::to_string(held).c_str());
        const AuditEstimate census = estimateAudit(drawAudit(all, 5000, 0, {}), truth);
        QCOMPARE(census.lower, 0.7);
        QCOMPARE(census.upper, 0.7);
    }

    void groupsAndFilters()
    {
        const Reviewed review;
        const auto sizes = [&](const char *facet) {
            QStringList groups;
            for (const QJsonValue group : review({"--group-by", facet})["groups"].toArray())
                groups << group["name"].toString() + '=' + QString::number(group["count"].toInt());
            return groups.join(' ');
        };
        QCOMPARE(sizes("class"), "cat=40 dog=40 <b>&owl=40");
        QCOMPARE(sizes("transformation"), "fog=60 contrast=60 rain=24");
        QCOMPARE(sizes("combination"), "fog=48 contrast=48 fog+rain=12 rain+contrast=12");
        QVERIFY(sizes("confusion").startsWith("cat → dog=20 cat → <b>&owl=20 dog → cat=20"));
        QCOMPARE(sizes("validity"), "unknown=120");
        QCOMPARE(review.count({"--class", "cat", "--predicted", "dog"}), 20);
        QCOMPARE(review.count({"--transformation", "rain+fog"}), 12);
        QCOMPARE(review.count({"--combination", "fog"}), 48);
        QCOMPARE(review.count({"--original", "test:7"}), 10);
        QCOMPARE(review.count({"--ssim", "0.9", "--transformation", "fog"}), 0);
        QCOMPARE(review({"--order", "most-similar", "--list", "2"})["cases"][1]["case"].toInt(), 19);

        storeValidity(*review.project, review.campaign, std::vector{0.1F, 0.9F, 0.2F}, 0.5);
        QCOMPARE(sizes("validity"), "unknown=117 valid=2 invalid=1");
    }

    void aGroupsVerdictSparesWhatWasSeenAndCanBeUndone()
    {
        const Reviewed review;
        const std::string note = "=1+1, \"it's\"; DROP TABLE review_steps; --";
        QCOMPARE(review({"--case", "3", "--judge", "wrong-label", "--note", note})["changed"].toInt(), 1);
        QCOMPARE(review({"--class", "cat", "--judge", "real"})["changed"].toInt(), 39);
        const QJsonValue whole = review();
        QCOMPARE(whole["verdicts"]["real"].toInt(), 39);
        QCOMPARE(whole["seen"].toObject(), (QJsonObject{{"not-seen", 80}, {"singly", 1}, {"group", 39}}));
        QCOMPARE(storedJudgements(*review.project, review.campaign)[3],
                 (Judgement{CaseVerdict::WrongLabel, Seen::Singly, note}));

        QCOMPARE(review({"--undo"})["changed"].toInt(), 39);
        QCOMPARE(review.count({"--seen", "not-seen"}), 119);
        QCOMPARE(review({"--redo"})["verdicts"]["real"].toInt(), 39);
        review({"--undo"});
        review({"--case", "0", "--judge", "unsure"});
        VERIFY_CONTAINS(refusal(review.words({"--redo"})), "nothing to redo");
        QCOMPARE(review({"--case", "0", "--judge", "none"})["cases"][0]["seen"].toString(), "not-seen");

        review({"--verdict", "wrong-label", "--out", review.folder / "out.csv"});
        const std::vector lines = split(readFile(review.folder / "out.csv"), '\n');
        QCOMPARE(lines.size(), 3U);
        QVERIFY2(lines[1].starts_with("3,cat,dog,0.75,test:3,contrast:2:0,"), lines[1].c_str());
        VERIFY_CONTAINS(lines[1], "unknown,wrong-label,singly,\"'=1+1, \"\"it's\"\"; DROP");

        makeUpCampaign(*review.project, "day", 12);
        QCOMPARE(review({"--set", "day"})["seen"]["not-seen"].toInt(), 12);
        VERIFY_CONTAINS(refusal(review.words({})), "night, day");
    }

    void anAuditCountsOnlyItsUnbrokenRunOfSingleVerdicts()
    {
        const Reviewed review;
        const QJsonArray few = review({"--audit", "5", "--seed", "7"})["audit"]["sample"].toArray();
        const QJsonArray sample = review({"--audit", "30", "--seed", "7"})["audit"]["sample"].toArray();
        std::set<int> distinct;
        for (const QJsonValue number : sample)
            distinct.insert(number.toInt());
        QCOMPARE(distinct.size(), 30U);
        for (int index = 0; index < 5; ++index)
            QCOMPARE(sample[index], few[index]);
        const auto judge = [&](int from, int to, const char *verdict) {
            Words words{"--judge", verdict};
            for (int index = from; index < to; ++index)
                words = words + Words{"--case", std::to_string(sample[index].toInt())};
            return review(words)["audit"];
        };
        QVERIFY(review({"--judge", "real"})["audit"]["share"].isNull());
        QCOMPARE(judge(1, 29, "invalid")["judged"].toInt(), 0);
        QJsonValue audit = judge(0, 1, "real");
        QCOMPARE(audit["next"], sample[29]);
        VERIFY_NEAR(audit["share"].toDouble(), 1 / 29.0, 1e-12);
        VERIFY_NEAR(audit["lower"].toDouble(), 0.0061, 5e-5);
        VERIFY_NEAR(audit["upper"].toDouble(), 0.1718, 5e-5);
        audit = judge(0, 1, "unsure");
        QCOMPARE(audit["lower"].toDouble(), 0.0);
        VERIFY_NEAR(audit["upper"].toDouble(), 0.1718, 5e-5);

        QCOMPARE(review({"--in-audit", "--list", "2"})["cases"][1]["case"], sample[1]);
        QVERIFY(review({"--audit", "30", "--seed", "8"})["audit"]["sample"].toArray() != sample);
        audit = review({"--audit", "100", "--class", "dog"})["audit"];
        QCOMPARE(audit["population"].toInt(), 40);
        QCOMPARE(audit["scope"].toString(), "True class: dog");
    }

    void picturesShowOriginalCaseAndDifference()
    {
        const Reviewed review;
        review({"--case", "14", "--pictures", review.folder / "out"});
        const cv::Mat whole = readImage(review.folder / "out/14.png").pixels;
        const CampaignImages images(review.campaign);
        QCOMPARE(cv::norm(whole.colRange(0, 32), images.original(2)), 0.0);
        QCOMPARE(cv::norm(whole.colRange(32, 64), images.cornerCase(14)), 0.0);

        const Difference difference =
            differenceOf(cv::Mat_<uchar>({1, 3}, {100, 100, 100}), cv::Mat_<uchar>({1, 3}, {100, 120, 60}));
        QCOMPARE(difference.largest, 40);
        const auto *pixel = difference.picture.ptr<cv::Vec3b>();
        QVERIFY(pixel[0] == cv::Vec3b(0, 0, 0) && pixel[1][0] > pixel[1][2] && pixel[2][2] == 255);
    }

    void refusesWhatWouldJudgeTheWrongCases()
    {
        const Reviewed review;
        const std::vector<std::pair<Words, std::string>> refused{
            {{"--case", "120", "--judge", "real"}, "no case \"120\""},
            {{"--class", "Cat", "--judge", "real"}, "cat, dog"},
            {{"--original", "7"}, "test:0"},
            {{"--transformation", "+", "--judge", "real"}, "fog"},
            {{"--class", "cat", "--predicted", "cat", "--judge", "real"}, "No case meets"},
            {{"--in-audit"}, "--audit N"},
            {{"--undo"}, "nothing to undo"},
            {{"--undo", "--judge", "real"}, "cannot go together"},
            {{"--set", "day"}, "night"},
            {{"--out", review.folder / "p/project.sqlite"}, "project's own files"},
            {{"--pictures", review.folder.path()}, "not an empty folder"}};
        for (const auto &[words, message] : refused)
            VERIFY_CONTAINS(refusal(review.words(words)), message);
        QCOMPARE(review.count({"--seen", "not-seen"}), 120);
    }
};

LATENTLENS_TEST(ReviewTest)
#include "ReviewTest.moc"
