SELECT shop, sum(amount)::BIGINT AS amount FROM lake.raw.orders GROUP BY shop
