import pytest

from forge.queries.learn.summary_keys import summary_key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Build 41 timed out after 30s", "build 1,207 timed out after 2.5 minutes."),
        ("Failed at 2026-03-01T10:00:00Z", "Failed at 2026-12-25 09:15:01+08:00"),
        ("Down on Monday, March 3rd at 9:00 am", "Down on Friday, Dec 25 at 17:30"),
        ("Commit a1b2c3d broke it", "Commit deadbeefcafe broke it"),
        ("Job 550e8400-e29b-41d4-a716-446655440000 lost", "Job f47ac10b-58cc-4372-a567-0e02b2c3d479 lost"),
        ("No reply to turn_abcdefghjkmn", "No reply to turn_7kgr2nfk5nq9"),
        ("Request req-x8k2m9 on worker1 hung", "Request req-abc123 on worker22 hung"),
        ("第3次构建超时，耗时120秒", "第 12 次构建超时, 耗时 5 分钟"),
        ("第三次重试失败（订单８８２３１）", "第十二次重试失败(订单 90417)"),
        ("2026年3月1日下午3点部署a1b2c3d失败", "2026-12-25 09:15 部署 9f8e7d6 失败。"),
    ],
)
def test_ids_numbers_and_times_fold(one, other):
    assert summary_key(one) == summary_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("S3 upload failed", "EC2 upload failed"),
        ("The facade failed", "The decade failed"),
        ("数据库连接超时", "消息队列连接超时"),
        ("一致性检查失败", "致性检查失败"),
        ("Тест упал", "Сборка упала"),
    ],
)
def test_words_do_not(one, other):
    assert summary_key(one) != summary_key(other)
