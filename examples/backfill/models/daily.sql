{{ config(materialized='incremental') }}

SELECT day, sum(amount)::BIGINT AS amount, sum(sum(amount)) OVER (ORDER BY day)::BIGINT AS so_far
FROM lake.raw.orders
GROUP BY day
{% if is_incremental() %}
QUALIFY day NOT IN (SELECT day FROM {{ this }})
{% endif %}
